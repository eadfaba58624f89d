package dev.odradek.log.state;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hash table with open addressing from producer id to {@link PackedProducer}. A {@code HashMap}'s
 * entry and boxed key would take more heap than the producer does.
 */
final class PackedProducerTable {
  /**
   * The heap for one producer's share of the slots: four references, when the table is at its
   * emptiest.
   */
  private static final int SLOT_BYTES = 16;

  /** Clients can choose producer ids, and must not be able to choose ones that collide. */
  private final long salt = System.identityHashCode(this);

  private byte[] @Nullable [] slots = new byte[1][];
  private int size;
  private long heapBytes;

  long heapBytes() {
    return heapBytes;
  }

  /**
   * Returns the heap that a producer takes, with the array's header and padding and its share of
   * the slots.
   */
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

  /** Returns a copy of the references. The arrays themselves never change. */
  List<byte[]> packed() {
    List<byte[]> all = new ArrayList<>(size);
    for (byte[] each : slots) {
      if (each != null) {
        all.add(each);
      }
    }
    return all;
  }

  /**
   * Removes the producers that have no open transaction and have not written after {@code timeMs},
   * and passes each to {@code removed}.
   */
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
