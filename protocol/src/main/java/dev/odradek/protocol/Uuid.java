package dev.odradek.protocol;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A 128-bit id of a topic, a cluster or a log directory. As in Kafka, it prints in URL-safe Base64.
 */
public record Uuid(long highBits, long lowBits) {
  /** Stands for "no id" on the wire. */
  public static final Uuid ZERO = new Uuid(0, 0);

  private static final int SIZE_BYTES = 16;

  /** Returns a new id. Ids are not secrets, so this avoids the slow start of a secure generator. */
  public static Uuid random() {
    var random = ThreadLocalRandom.current();
    while (true) {
      var id = new Uuid(random.nextLong(), random.nextLong());
      // Kafka reserves the lowest ids, and command lines take a leading dash for a flag.
      if (id.highBits != 0 && !id.toString().startsWith("-")) {
        return id;
      }
    }
  }

  /**
   * Reads what {@link #toString} wrote.
   *
   * @throws IllegalArgumentException if {@code text} is not an id
   */
  public static Uuid parse(String text) {
    var bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text));
    if (bytes.remaining() != SIZE_BYTES) {
      throw new IllegalArgumentException("An id has 16 bytes, not " + bytes.remaining());
    }
    return new Uuid(bytes.getLong(), bytes.getLong());
  }

  // A record's generated equals and hashCode are slow to link on first use, which would delay
  // start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Uuid id && highBits == id.highBits && lowBits == id.lowBits;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(highBits ^ lowBits);
  }

  @Override
  public String toString() {
    byte[] bytes = ByteBuffer.allocate(SIZE_BYTES).putLong(highBits).putLong(lowBits).array();
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
