package dev.odradek.protocol.legacy;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.compression.CompressionCodec;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.TooLargeException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Down-converts v2 batches to messages in format v0 or v1, which drops their headers. A compressed
 * batch becomes several compressed wrapper messages, so that a response can end between them.
 */
public final class MessageSetWriter {
  /**
   * A message's CRC precedes its content, so each record has to be held whole. This bounds its
   * size.
   */
  public static final int MAX_RECORD_BYTES = 16 << 20;

  private static final int UNCOMPRESSED_BYTES_PER_WRAPPER = 64 * 1024;
  private static final int LOG_APPEND_TIME_BIT = 0x08;

  private final int magic;
  private final Predicate<ByteBuf> target;
  private final ByteBuf pending = Unpooled.buffer();
  private long firstOffset;
  private long lastOffset;
  private long maxTimestamp;

  private MessageSetWriter(int magic, Predicate<ByteBuf> target) {
    this.magic = magic;
    this.target = target;
  }

  /**
   * Writes the batch's records from {@code offset} on, and returns false if the target wants no
   * more. It throws {@link TooLargeException} at a record above {@link #MAX_RECORD_BYTES}.
   *
   * @param target borrows each message, and returns true if it wants another
   */
  public static boolean write(BatchView batch, long offset, int magic, Predicate<ByteBuf> target)
      throws IOException {
    var writer = new MessageSetWriter(magic, target);
    try (var records = new RecordReader(batch)) {
      return writer.write(batch, records, offset);
    } finally {
      writer.pending.release();
    }
  }

  private boolean write(BatchView batch, RecordReader records, long offset) throws IOException {
    Compression compression =
        batch.compression() == Compression.ZSTD ? Compression.GZIP : batch.compression();
    int attributes = magic > 0 && batch.hasLogAppendTime() ? LOG_APPEND_TIME_BIT : 0;
    int fullBytes = compression == Compression.NONE ? 1 : UNCOMPRESSED_BYTES_PER_WRAPPER;
    while (records.next()) {
      if (records.offset() >= offset) {
        boolean isTooLarge = records.sizeBytes() > MAX_RECORD_BYTES;
        if ((isTooLarge || pending.readableBytes() >= fullBytes)
            && !emit(compression, attributes)) {
          return false;
        }
        if (isTooLarge) {
          throw new TooLargeException(MAX_RECORD_BYTES);
        }
        add(records, compression != Compression.NONE, attributes);
      }
    }
    return emit(compression, attributes);
  }

  private void add(RecordReader record, boolean isWrapped, int attributes) {
    if (!pending.isReadable()) {
      firstOffset = record.offset();
      maxTimestamp = BatchView.NO_TIMESTAMP;
    }
    lastOffset = record.offset();
    maxTimestamp = Math.max(maxTimestamp, record.timestamp());
    // Inside a wrapper message, offsets are relative to the first message in v1, and absolute in
    // v0.
    long offset = isWrapped && magic > 0 ? lastOffset - firstOffset : lastOffset;
    append(
        pending,
        offset,
        isWrapped ? 0 : attributes,
        record.timestamp(),
        record.key(),
        record.value());
  }

  private boolean emit(Compression compression, int attributes) throws IOException {
    if (!pending.isReadable()) {
      return true;
    }
    if (compression != Compression.NONE) {
      var compressed = new ByteArrayOutputStream();
      try (OutputStream compressor =
          CompressionCodec.withDefaultLevel(compression).compress(compressed)) {
        pending.readBytes(compressor, pending.readableBytes());
      }
      byte[] value = compressed.toByteArray();
      if (magic == 0 && compression == Compression.LZ4) {
        Lz4HeaderChecksum.toFormatV0(Unpooled.wrappedBuffer(value));
      }
      append(pending.clear(), lastOffset, attributes | compression.id(), maxTimestamp, null, value);
    }
    boolean wantsMore = target.test(pending);
    pending.clear();
    return wantsMore;
  }

  private void append(
      ByteBuf out,
      long offset,
      int attributes,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value) {
    int start = out.writerIndex();
    out.writeLong(offset).writeInt(0).writeInt(0).writeByte(magic).writeByte(attributes);
    if (magic > 0) {
      out.writeLong(timestamp);
    }
    appendField(out, key);
    appendField(out, value);
    int magicAt = start + MessageSetReader.MAGIC_AT;
    int crcAt = start + MessageSetReader.CRC_AT;
    var crc = new CRC32();
    crc.update(out.nioBuffer(magicAt, out.writerIndex() - magicAt));
    out.setInt(start + Long.BYTES, out.writerIndex() - crcAt).setInt(crcAt, (int) crc.getValue());
  }

  private static void appendField(ByteBuf out, byte @Nullable [] content) {
    if (content == null) {
      out.writeInt(-1);
    } else {
      out.writeInt(content.length).writeBytes(content);
    }
  }
}
