package dev.odradek.protocol.wire;

import io.netty.buffer.ByteBuf;

/**
 * Records that are the readable bytes of a buffer, like Kafka's {@code MemoryRecords}. In a decoded
 * message, they are borrowed from its frame.
 */
public record BufferedRecords(ByteBuf buffer) implements Records {
  @Override
  public int sizeBytes() {
    return buffer.readableBytes();
  }

  @Override
  public void copyTo(ByteBuf target, int skippedBytes, int countBytes) {
    target.writeBytes(buffer, buffer.readerIndex() + skippedBytes, countBytes);
  }

  @Override
  public void release() {
    buffer.release();
  }
}
