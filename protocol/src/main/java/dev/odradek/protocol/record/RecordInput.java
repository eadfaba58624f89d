package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The records of one batch as a stream of bytes, inflated a window at a time. */
final class RecordInput implements AutoCloseable {
  /** The batch inflated to more than its reader was willing to spend. */
  static final class OverBudgetException extends RuntimeException {
    OverBudgetException() {
      super(null, null, false, false);
    }
  }

  private static final int WINDOW_BYTES = 16 * 1024;

  private final @Nullable InputStream inflater;
  private final ByteBuffer window;
  private final long budgetBytes;
  private long windowStart;

  RecordInput(BatchView batch, long budgetBytes) {
    this.budgetBytes = budgetBytes;
    if (batch.compression() == Compression.NONE) {
      inflater = null;
      window = batch.payload().nioBuffer().slice();
      return;
    }
    window = ByteBuffer.allocate(WINDOW_BYTES).limit(0);
    try {
      inflater = batch.compression().inflate(batch.payload());
    } catch (IOException e) {
      throw cannotInflate(e);
    }
  }

  long position() {
    return windowStart + window.position();
  }

  boolean atEnd() {
    return !window.hasRemaining() && !refill();
  }

  byte int8() {
    requireMore();
    return window.get();
  }

  int varint() {
    long value = varlong();
    if (value != (int) value) {
      throw new MalformedException("a varint does not fit in 32 bits");
    }
    return (int) value;
  }

  long varlong() {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = int8();
      zigzag |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new MalformedException("a varint is longer than 10 bytes");
  }

  void skip(int countBytes) {
    while (countBytes > 0) {
      requireMore();
      int step = Math.min(countBytes, window.remaining());
      window.position(window.position() + step);
      countBytes -= step;
    }
  }

  /** Shows the target the next bytes, a window at a time. */
  void feed(long countBytes, Consumer<ByteBuffer> target) {
    while (countBytes > 0) {
      requireMore();
      int step = (int) Math.min(countBytes, window.remaining());
      target.accept(window.slice(window.position(), step));
      window.position(window.position() + step);
      countBytes -= step;
    }
  }

  byte[] bytes(int countBytes) {
    byte[] bytes = new byte[countBytes];
    for (int done = 0; done < countBytes; ) {
      requireMore();
      int step = Math.min(countBytes - done, window.remaining());
      window.get(bytes, done, step);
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
    if (inflater == null) {
      return false;
    }
    windowStart += window.limit();
    if (windowStart > budgetBytes) {
      throw new OverBudgetException();
    }
    try {
      window.clear().limit(inflater.readNBytes(window.array(), 0, WINDOW_BYTES));
    } catch (IOException | RuntimeException e) { // The codecs throw both kinds on bad input.
      throw cannotInflate(e);
    }
    return window.hasRemaining();
  }

  private static MalformedException cannotInflate(Exception cause) {
    return new MalformedException("it cannot be decompressed: " + cause.getMessage());
  }

  @Override
  public void close() {
    try {
      if (inflater != null) {
        inflater.close();
      }
    } catch (IOException e) {
      throw cannotInflate(e);
    }
  }
}
