package dev.odradek.log.state;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Packed producers by id, in a hash table with open addressing. A {@code HashMap}'s entry and key
 * would take more heap than the producer does.
 */
final class PackedProducerTable {
  /** A reference for each of the slots that a producer has when the table is at its emptiest. */
  private static final int SLOT_BYTES = 16;

  /** Clients choose the ids, and must not be able to choose ids that collide. */
  private final long salt = System.identityHashCode(this);

  private byte[] @Nullable [] slots = new byte[1][];
  private int size;
  private long heapBytes;

  long heapBytes() {
    return heapBytes;
  }

  /** With the array's header and padding, and its slots. */
  static int heapBytesOf(byte[] packed) {
    return ((16 + packed.length + 7) & -8) + SLOT_BYTES;
  }

  @Nullable ProducerStateEntry get(long id) {
    byte[] packed = slots[slotOf(id)];
    return packed == null ? null : PackedProducer.unpack(packed);
  }

  void put(ProducerStateEntry producer) {
    put(PackedProducer.pack(producer));
    if (size * 2 > slots.length) {
      rehash(packed(), slots.length * 2);
    }
  }

  private void put(byte[] packed) {
    int slot = slotOf(PackedProducer.idOf(packed));
    byte[] replaced = slots[slot];
    slots[slot] = packed;
    size += replaced == null ? 1 : 0;
    heapBytes += heapBytesOf(packed) - (replaced == null ? 0 : heapBytesOf(replaced));
  }

  private int slotOf(long id) {
    long hash = (id ^ salt) * 0x9E3779B97F4A7C15L;
    hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    for (int slot = (int) (hash >>> 32); ; slot++) {
      slot &= slots.length - 1;
      byte[] packed = slots[slot];
      if (packed == null || PackedProducer.idOf(packed) == id) {
        return slot;
      }
    }
  }

  private void rehash(List<byte[]> kept, int capacity) {
    slots = new byte[capacity][];
    size = 0;
    heapBytes = 0;
    kept.forEach(this::put);
  }

  /** A copy of the references. The arrays themselves never change. */
  List<byte[]> packed() {
    List<byte[]> all = new ArrayList<>(size);
    for (byte[] each : slots) {
      if (each != null) {
        all.add(each);
      }
    }
    return all;
  }

  /** Removes those that have no open transaction and have not written since, and names each. */
  void removeIdleSince(long timeMs, Consumer<byte[]> removed) {
    List<byte[]> kept = new ArrayList<>();
    for (byte[] each : packed()) {
      if (PackedProducer.lastWriteMsOf(each) <= timeMs && !PackedProducer.isInTransaction(each)) {
        removed.accept(each);
      } else {
        kept.add(each);
      }
    }
    if (kept.size() < size) {
      rehash(kept, Math.max(1, Integer.highestOneBit(kept.size()) * 4));
    }
  }
}
