package dev.odradek.protocol.compression;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/**
 * Decompresses snappy in both forms that clients send: one raw block, or a header followed by
 * blocks with their lengths. It replaces the library's own stream, which allocates whatever size a
 * block claims to have.
 */
final class SnappyBlockReader extends InputStream {
  private static final long FRAMED_MAGIC = 0x82534e4150505900L;
  private static final int HEADER_BYTES = 16;

  /**
   * A block has to be decompressed whole. This limit is above what a batch of the default maximum
   * size can expand to.
   */
  private static final int MAX_BLOCK_BYTES = 64 << 20;

  private final ByteBuf source;
  private final boolean framed;
  private ByteBuffer block = ByteBuffer.allocate(0);

  SnappyBlockReader(ByteBuf source) {
    this.source = source;
    this.framed = isAtHeader();
  }

  private boolean isAtHeader() {
    return source.isReadable(HEADER_BYTES) && source.getLong(source.readerIndex()) == FRAMED_MAGIC;
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? block.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int start, int length) throws IOException {
    if (!hasMore()) {
      return -1;
    }
    int count = Math.min(length, block.remaining());
    block.get(target, start, count);
    return count;
  }

  private boolean hasMore() throws IOException {
    while (!block.hasRemaining() && source.isReadable()) {
      if (framed && isAtHeader()) {
        source.skipBytes(HEADER_BYTES);
      } else if (framed && !source.isReadable(Integer.BYTES)) {
        throw new EOFException("a snappy block's length is cut short");
      } else {
        decompressBlock(framed ? source.readInt() : source.readableBytes());
      }
    }
    return block.hasRemaining();
  }

  private void decompressBlock(int lengthBytes) throws IOException {
    if (lengthBytes <= 0 || !source.isReadable(lengthBytes)) {
      throw new EOFException("a snappy block is longer than its batch");
    }
    byte[] compressed = ByteBufUtil.getBytes(source.readSlice(lengthBytes));
    if (!Snappy.isValidCompressedBuffer(compressed)) {
      throw new IOException("a snappy block is damaged");
    }
    int decompressedBytes = Snappy.uncompressedLength(compressed);
    if (decompressedBytes < 0 || decompressedBytes > MAX_BLOCK_BYTES) {
      throw new IOException("a snappy block inflates to more than 64 MB; send smaller batches");
    }
    if (block.capacity() < decompressedBytes) {
      block = ByteBuffer.allocate(decompressedBytes);
    }
    block.clear().limit(Snappy.uncompress(compressed, 0, lengthBytes, block.array(), 0));
  }
}
