package dev.odradek.log.compaction;

import java.util.Arrays;

/**
 * A hash table from a key's digest to the number of its latest record. It uses open addressing in
 * flat arrays, so that it stays in the processor's cache.
 */
final class KeyDigestTable {
  static final int NONE = -1;

  private long[] digests = new long[2];
  private int[] numbers = {NONE};
  private int size;

  /** Stores the record number, and returns the one that it replaces, or {@link #NONE}. */
  int put(long high, long low, int number) {
    if (2 * (size + 1) > numbers.length) {
      grow();
    }
    int mask = numbers.length - 1;
    int slot = (int) low & mask;
    while (numbers[slot] != NONE && (digests[2 * slot] != high || digests[2 * slot + 1] != low)) {
      slot = (slot + 1) & mask;
    }
    int earlier = numbers[slot];
    size += earlier == NONE ? 1 : 0;
    digests[2 * slot] = high;
    digests[2 * slot + 1] = low;
    numbers[slot] = number;
    return earlier;
  }

  private void grow() {
    long[] oldDigests = digests;
    int[] oldNumbers = numbers;
    digests = new long[2 * oldDigests.length];
    numbers = new int[2 * oldNumbers.length];
    clear();
    for (int slot = 0; slot < oldNumbers.length; slot++) {
      if (oldNumbers[slot] != NONE) {
        put(oldDigests[2 * slot], oldDigests[2 * slot + 1], oldNumbers[slot]);
      }
    }
  }

  void clear() {
    Arrays.fill(numbers, NONE);
    size = 0;
  }
}
