package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The records of one batch as a stream of bytes, decompressed a window at a time. */
final class RecordInput implements AutoCloseable {
  /** The batch decompressed to more bytes than the reader's budget. */
  static final class OverBudgetException extends RuntimeException {
    OverBudgetException() {
      super(null, null, false, false);
    }
  }

  private static final int WINDOW_BYTES = 4096;

  private final InputStream decompressor;

  /**
   * Even uncompressed records are copied here, because the JVM parses an array faster than a
   * buffer.
   */
  private final byte[] window;

  private final long budgetBytes;
  private long windowStart;
  private int at;
  private int limit;

  RecordInput(BatchView batch, long budgetBytes) {
    boolean isUncompressed = batch.compression() == Compression.NONE;
    this.budgetBytes = isUncompressed ? Long.MAX_VALUE : budgetBytes;
    window = new byte[isUncompressed ? Math.min(WINDOW_BYTES, batch.sizeBytes()) : WINDOW_BYTES];
    try {
      decompressor = batch.compression().decompress(batch.payload());
    } catch (IOException e) {
      throw cannotDecompress(e);
    }
  }

  long position() {
    return windowStart + at;
  }

  boolean atEnd() {
    return at == limit && !refill();
  }

  byte int8() {
    requireMore();
    return window[at++];
  }

  int varint() {
    long value = zigzagOf(Integer.SIZE);
    if (value != (int) value) {
      throw new MalformedException("a varint does not fit in 32 bits");
    }
    return (int) value;
  }

  long varlong() {
    return zigzagOf(Long.SIZE);
  }

  /**
   * Reads a zigzag varint. It rejects one with more bytes than its type needs, because the Java
   * consumer cannot read that.
   */
  private long zigzagOf(int bits) {
    long zigzag = 0;
    for (int shift = 0; shift < bits; shift += 7) {
      byte next = int8();
      zigzag |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new MalformedException("a varint is too long for " + bits + " bits");
  }

  void skip(int countBytes) {
    while (countBytes > 0) {
      requireMore();
      int step = Math.min(countBytes, limit - at);
      at += step;
      countBytes -= step;
    }
  }

  /** Passes the next bytes to the target, a window at a time. */
  void feed(long countBytes, Consumer<ByteBuffer> target) {
    while (countBytes > 0) {
      requireMore();
      int step = (int) Math.min(countBytes, limit - at);
      target.accept(ByteBuffer.wrap(window, at, step));
      at += step;
      countBytes -= step;
    }
  }

  byte[] bytes(int countBytes) {
    byte[] bytes = new byte[countBytes];
    for (int done = 0; done < countBytes; ) {
      requireMore();
      int step = Math.min(countBytes - done, limit - at);
      System.arraycopy(window, at, bytes, done, step);
      at += step;
      done += step;
    }
    return bytes;
  }

  private void requireMore() {
    if (atEnd()) {
      throw new MalformedException("it ends before its last record does");
    }
  }

  private boolean refill() {
    windowStart += limit;
    at = 0;
    limit = 0;
    if (windowStart > budgetBytes) {
      throw new OverBudgetException();
    }
    try {
      limit = decompressor.readNBytes(window, 0, window.length);
    } catch (IOException | RuntimeException e) {
      // The codecs throw both checked and unchecked exceptions on bad input.
      throw cannotDecompress(e);
    }
    return limit > 0;
  }

  private static MalformedException cannotDecompress(Exception cause) {
    return new MalformedException("it cannot be decompressed: " + cause.getMessage());
  }

  @Override
  public void close() {
    try {
      decompressor.close();
    } catch (IOException e) {
      throw cannotDecompress(e);
    }
  }
}
