package dev.odradek.coordinator.group;

import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One group's committed offsets for one topic. Each takes a slot of three longs in one array,
 * sorted by partition, because an object for each would take several times the heap.
 */
final class TopicOffsets {
  /**
   * The heap of this object, its arrays' headers and its entry in a map. The name and the id are
   * shared.
   */
  static final int BASE_BYTES = 112;

  private static final int PARTITION_AND_EPOCH = 0;
  private static final int OFFSET = 1;
  private static final int COMMIT_TIMESTAMP = 2;
  private static final int FIELDS = 3;
  private static final int REFERENCE_BYTES = 4;
  private static final int EXTRAS_BYTES = 64;

  /**
   * What few commits have: metadata, their own expiry time, or the id of another topic of the same
   * name.
   */
  private record Extras(String metadata, long expireTimestamp, Uuid topicId) {}

  private final Uuid topicId;
  private long[] fields = new long[FIELDS];

  /** Indexed by slot, and null until a commit has extras. */
  private @Nullable Extras @Nullable [] extras;

  private int count;
  private long extrasBytes;

  TopicOffsets(Uuid topicId) {
    this.topicId = topicId;
  }

  int count() {
    return count;
  }

  long sizeBytes() {
    return BASE_BYTES
        + (long) count * (FIELDS * Long.BYTES + (extras == null ? 0 : REFERENCE_BYTES))
        + extrasBytes;
  }

  /** Returns about how many bytes {@link #put} would add. */
  long growthBy(int partition, OffsetCommitValue commit) {
    int slot = slotOf(partition);
    return sizeOf(extrasOf(commit)) + (slot < 0 ? FIELDS * Long.BYTES : -sizeOf(extrasAt(slot)));
  }

  private static long sizeOf(@Nullable Extras each) {
    return each == null ? 0 : EXTRAS_BYTES + HeapSizes.of(each.metadata());
  }

  /** Returns the partition's slot or, if it has none, {@code -1 -} the slot where it belongs. */
  int slotOf(int partition) {
    int low = 0;
    int high = count - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      if (partitionAt(middle) == partition) {
        return middle;
      } else if (partitionAt(middle) < partition) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1 - low;
  }

  int partitionAt(int slot) {
    return (int) (fields[slot * FIELDS + PARTITION_AND_EPOCH] >> Integer.SIZE);
  }

  Uuid topicIdAt(int slot) {
    Extras slotExtras = extrasAt(slot);
    return slotExtras == null ? topicId : slotExtras.topicId();
  }

  /** Returns true if no commit has extras, so that all have the same topic id. */
  boolean hasNoExtras() {
    return extrasBytes == 0;
  }

  /** Returns a copy of the commit in the slot. */
  OffsetCommitValue commitAt(int slot) {
    var commit =
        new OffsetCommitValue()
            .offset(fields[slot * FIELDS + OFFSET])
            .leaderEpoch((int) fields[slot * FIELDS + PARTITION_AND_EPOCH])
            .commitTimestamp(fields[slot * FIELDS + COMMIT_TIMESTAMP])
            .topicId(topicIdAt(slot));
    Extras slotExtras = extrasAt(slot);
    return slotExtras == null
        ? commit
        : commit.metadata(slotExtras.metadata()).expireTimestamp(slotExtras.expireTimestamp());
  }

  private @Nullable Extras extrasAt(int slot) {
    return extras == null ? null : extras[slot];
  }

  private @Nullable Extras extrasOf(OffsetCommitValue commit) {
    boolean hasSameId = commit.topicId().equals(topicId);
    return hasSameId && commit.metadata().isEmpty() && commit.expireTimestamp() < 0
        ? null
        : new Extras(
            commit.metadata().isEmpty() ? "" : commit.metadata(),
            commit.expireTimestamp(),
            hasSameId ? topicId : commit.topicId());
  }

  void put(int partition, OffsetCommitValue commit) {
    int slot = slotOf(partition);
    if (slot < 0) {
      slot = -1 - slot;
      if (count == capacity()) {
        resize(count + count / 4 + 1);
      }
      shift(slot, slot + 1);
      count++;
    } else {
      extrasBytes -= sizeOf(extrasAt(slot));
    }
    fields[slot * FIELDS + PARTITION_AND_EPOCH] =
        ((long) partition << Integer.SIZE) | Integer.toUnsignedLong(commit.leaderEpoch());
    fields[slot * FIELDS + OFFSET] = commit.offset();
    fields[slot * FIELDS + COMMIT_TIMESTAMP] = commit.commitTimestamp();
    Extras slotExtras = extrasOf(commit);
    extrasBytes += sizeOf(slotExtras);
    if (slotExtras != null && extras == null) {
      extras = new Extras[capacity()];
    }
    if (extras != null) {
      extras[slot] = slotExtras;
    }
  }

  void remove(int partition) {
    int slot = slotOf(partition);
    if (slot >= 0) {
      extrasBytes -= sizeOf(extrasAt(slot));
      shift(slot + 1, slot);
      count--;
    }
  }

  /** Moves the slots from {@code from} onwards, so that they start at {@code to}. */
  private void shift(int from, int to) {
    System.arraycopy(fields, from * FIELDS, fields, to * FIELDS, (count - from) * FIELDS);
    if (extras != null) {
      System.arraycopy(extras, from, extras, to, count - from);
    }
  }

  /** Frees the slots that are not in use. */
  void trim() {
    if (count < capacity()) {
      resize(count);
    }
  }

  private int capacity() {
    return fields.length / FIELDS;
  }

  private void resize(int slots) {
    fields = Arrays.copyOf(fields, slots * FIELDS);
    extras = extras == null ? null : Arrays.copyOf(extras, slots);
  }
}
