package dev.odradek.coordinator.runtime;

import dev.odradek.protocol.record.TxnMarker;
import org.jspecify.annotations.Nullable;

/**
 * The in-memory state that a coordinator builds from one partition of its internal topic. This is
 * what a coordinator implements, and its {@link ShardRuntime} does the rest. A shard serves one
 * load in one leader epoch, and is then thrown away.
 *
 * @param <R> the records of the topic
 */
public interface CoordinatorShard<R extends CoordinatorRecord> {
  /** Decodes a stored record, or throws {@link MalformedException}. A null value is a tombstone. */
  R decode(byte[] key, byte @Nullable [] value);

  /**
   * Applies a record that is in the log. Stored state changes only here and in {@link
   * #applyMarker}, so a load rebuilds the state that live requests built.
   *
   * @param producerId the producer whose transaction the record belongs to, or -1
   */
  void apply(R record, long producerId);

  /** Applies a record during the load, which has the shard to itself and holds no lock. */
  default void replay(R record, long producerId) {
    apply(record, producerId);
  }

  /** Applies a transaction marker, for a shard whose records can be part of transactions. */
  default void applyMarker(TxnMarker marker) {}

  /**
   * Returns true if the replayed state names something that this broker's metadata lacks. The load
   * then waits until the metadata is known to be current.
   */
  default boolean needsLatestMetadata() {
    return false;
  }

  /** Starts what is not stored, such as timers. It runs under the lock, before any operation. */
  void onLoaded();

  /** Checks the key's deadlines, which may not have passed yet. It runs without the lock. */
  void onTimer(String key);

  /** Fails whatever waits in a loaded shard, and drops its state. It runs once, under the lock. */
  void onUnloaded();
}
