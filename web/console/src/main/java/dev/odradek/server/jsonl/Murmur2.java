package dev.odradek.server.jsonl;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Austin Appleby's MurmurHash2, with the seed that Kafka's Java producer uses to choose a key's
 * partition.
 */
final class Murmur2 {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private Murmur2() {}

  static int hash(byte[] key) {
    ByteBuffer rest = ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN);
    int hash = SEED ^ key.length;
    while (rest.remaining() >= Integer.BYTES) {
      hash = (hash * MULTIPLIER) ^ (fold(rest.getInt() * MULTIPLIER, 24) * MULTIPLIER);
    }
    if (rest.hasRemaining()) {
      int tail =
          ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).put(rest).getInt(0);
      hash = (hash ^ tail) * MULTIPLIER;
    }
    return fold(fold(hash, 13) * MULTIPLIER, 15);
  }

  private static int fold(int value, int bits) {
    return value ^ (value >>> bits);
  }
}
