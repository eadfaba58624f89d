package dev.odradek.coordinator.delivery;

import dev.odradek.protocol.wire.MalformedException;
import java.util.stream.Stream;

/**
 * Where a record is in its delivery to a share group.
 *
 * <pre>
 * AVAILABLE -&gt; ACQUIRED        a fetch, which raises the delivery count
 * ACQUIRED  -&gt; AVAILABLE       a release, the lock's expiry or the session's end, below the limit
 * ACQUIRED  -&gt; ACKNOWLEDGED    an accept
 * ACQUIRED  -&gt; ARCHIVING       a reject or the limit, if the group has a dead-letter topic
 * ACQUIRED  -&gt; ARCHIVED        the same without one, or a gap
 * ARCHIVING -&gt; ARCHIVED        the write to the dead-letter topic
 * AVAILABLE -&gt; ARCHIVED        a marker, an aborted record or a gap that a fetch passes
 * </pre>
 */
public enum DeliveryState {
  AVAILABLE(0),
  ACQUIRED(1),
  ACKNOWLEDGED(2),
  ARCHIVING(3),
  ARCHIVED(4);

  private final byte id;

  DeliveryState(int id) {
    this.id = (byte) id;
  }

  /** Returns the number that Kafka stores. */
  public byte id() {
    return id;
  }

  /** Returns the stored state with this number, or throws {@link MalformedException}. */
  public static DeliveryState ofStored(byte id) {
    return Stream.of(values())
        .filter(each -> each.id == id && each != ACQUIRED)
        .findAny()
        .orElseThrow(() -> new MalformedException("a record has the unknown delivery state " + id));
  }

  public boolean isFinished() {
    return this == ACKNOWLEDGED || this == ARCHIVED;
  }
}
