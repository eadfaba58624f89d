package dev.odradek.protocol.compression;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses one LZ4 frame a block at a time, into a buffer from the source's pool. It replaces
 * the library's own stream, which takes longer to allocate its two blocks than to decompress a
 * typical batch.
 */
final class Lz4FrameReader extends InputStream {
  private static final int MAGIC = 0x184D2204;

  private static final int VERSION_1_WITH_INDEPENDENT_BLOCKS = 0b0110_0000;
  private static final int HAS_BLOCK_CHECKSUMS = 0b1_0000;
  private static final int HAS_CONTENT_SIZE = 0b1000;
  private static final int HAS_CONTENT_CHECKSUM = 0b100;
  private static final int OPTIONS = HAS_BLOCK_CHECKSUMS | HAS_CONTENT_SIZE | HAS_CONTENT_CHECKSUM;

  /** In LZ4, no compressed byte expands to more than this many. */
  private static final int MAX_RATIO = 255;

  private static final LZ4SafeDecompressor LZ4 = LZ4Factory.fastestInstance().safeDecompressor();
  private static final XXHashFactory HASHES = XXHashFactory.fastestInstance();

  private final ByteBuf source;
  private final int flags;
  private final long contentBytes;
  private final @Nullable StreamingXXHash32 contentHash;
  private final int maxBlockBytes;
  private ByteBuf block;
  private long decompressedBytes;
  private boolean hasEnded;

  Lz4FrameReader(ByteBuf source) throws IOException {
    this.source = source;
    // The LZ4 format allows skippable frames before this one, but the Java consumer cannot read
    // those.
    check(take(Integer.BYTES).readIntLE() == MAGIC, "it is no LZ4 frame");
    int descriptorAt = source.readerIndex();
    flags = take(1).readByte();
    int sizeClass = take(1).readByte();
    check(
        (flags & ~OPTIONS) == VERSION_1_WITH_INDEPENDENT_BLOCKS && (sizeClass & ~0x30) == 0x40,
        "its LZ4 frame has linked blocks, a dictionary or unknown flags");
    maxBlockBytes = 1 << (8 + 2 * (sizeClass >> 4));
    contentBytes = has(HAS_CONTENT_SIZE) ? take(Long.BYTES).readLongLE() : 0;
    int hash = hashOf(source.slice(descriptorAt, source.readerIndex() - descriptorAt));
    check(take(1).readByte() == (byte) (hash >> 8), "its LZ4 header does not match its checksum");
    contentHash =
        has(HAS_CONTENT_CHECKSUM) ? XXHashFactory.safeInstance().newStreamingHash32(0) : null;
    block =
        source
            .alloc()
            .heapBuffer((int) Math.min(maxBlockBytes, (long) MAX_RATIO * source.readableBytes()));
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? block.readUnsignedByte() : -1;
  }

  @Override
  public int read(byte[] target, int start, int length) throws IOException {
    if (!hasMore()) {
      return -1;
    }
    int count = Math.min(length, block.readableBytes());
    block.readBytes(target, start, count);
    return count;
  }

  private boolean hasMore() throws IOException {
    while (!block.isReadable() && !hasEnded) {
      int header = take(Integer.BYTES).readIntLE();
      int sizeBytes = header & Integer.MAX_VALUE;
      if (sizeBytes == 0) {
        end();
      } else {
        decompressBlock(sizeBytes, header > 0);
      }
    }
    return block.isReadable();
  }

  private void decompressBlock(int sizeBytes, boolean isCompressed) throws IOException {
    check(sizeBytes <= maxBlockBytes, "an LZ4 block is larger than its frame allows");
    ByteBuf stored = take(sizeBytes);
    check(
        !has(HAS_BLOCK_CHECKSUMS) || take(Integer.BYTES).readIntLE() == hashOf(stored),
        "an LZ4 block does not match its checksum");
    block.clear();
    if (isCompressed) {
      ByteBuffer from = stored.nioBuffer();
      var into = ByteBuffer.wrap(block.array());
      block.writerIndex(
          LZ4.decompress(
              from, from.position(), sizeBytes, into, block.arrayOffset(), block.capacity()));
    } else {
      block.writeBytes(stored);
    }
    decompressedBytes += block.readableBytes();
    if (contentHash != null) {
      contentHash.update(block.array(), block.arrayOffset(), block.readableBytes());
    }
  }

  private void end() throws IOException {
    hasEnded = true;
    check(
        (contentHash == null || take(Integer.BYTES).readIntLE() == contentHash.getValue())
            && (!has(HAS_CONTENT_SIZE) || decompressedBytes == contentBytes),
        "its LZ4 frame does not match its checksum or its stated size");
  }

  private boolean has(int option) {
    return (flags & option) != 0;
  }

  private static int hashOf(ByteBuf bytes) {
    return HASHES.hash32().hash(bytes.nioBuffer(), 0);
  }

  private ByteBuf take(int countBytes) throws IOException {
    check(countBytes >= 0 && source.isReadable(countBytes), "its LZ4 frame is cut short");
    return source.readSlice(countBytes);
  }

  private static void check(boolean condition, String message) throws IOException {
    if (!condition) {
      throw new IOException(message);
    }
  }

  @Override
  public void close() {
    block.release();
    block = Unpooled.EMPTY_BUFFER;
  }
}
