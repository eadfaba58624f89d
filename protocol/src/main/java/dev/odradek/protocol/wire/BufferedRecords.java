package dev.odradek.protocol.wire;

import io.netty.buffer.ByteBuf;

/** The readable bytes of a buffer. In a decoded message they are borrowed from its frame. */
public record BufferedRecords(ByteBuf buffer) implements Records {
  @Override
  public int sizeBytes() {
    return buffer.readableBytes();
  }

  @Override
  public void copyTo(ByteBuf target) {
    target.writeBytes(buffer, buffer.readerIndex(), buffer.readableBytes());
  }

  @Override
  public void release() {
    buffer.release();
  }
}
