package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.Compression;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Builds one batch on the heap, with offsets from 0 and no producer. */
public final class BatchBuilder {
  private static final int UNSET = -1;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Compression compression;
  private final OutputStream records;
  private long baseTimestamp;
  private long maxTimestamp = BatchView.NO_TIMESTAMP;
  private int count;

  public BatchBuilder(Compression compression) {
    this.compression = compression;
    bytes.writeBytes(new byte[BatchView.HEADER_BYTES]);
    try {
      records = new BufferedOutputStream(compression.deflate(bytes), 1024);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public BatchBuilder add(long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
    if (count == 0) {
      baseTimestamp = timestamp;
    }
    maxTimestamp = Math.max(maxTimestamp, timestamp);
    long timestampDelta = timestamp - baseTimestamp;
    try {
      varint(2 + sizeOf(timestampDelta) + sizeOf(count) + sizeOf(key) + sizeOf(value));
      records.write(0); // Attributes.
      varint(timestampDelta);
      varint(count++);
      field(key);
      field(value);
      varint(0); // Headers.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** The batch lives on the heap, and needs no release. */
  public BatchView build() {
    try {
      records.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ByteBuf buffer = Unpooled.wrappedBuffer(bytes.toByteArray());
    buffer
        .setInt(BatchView.LENGTH_AT, buffer.readableBytes() - BatchView.PREFIX_BYTES)
        .setInt(BatchView.LEADER_EPOCH_AT, UNSET)
        .setByte(BatchView.MAGIC_AT, BatchView.MAGIC)
        .setShort(BatchView.ATTRIBUTES_AT, compression.id())
        .setInt(BatchView.LAST_OFFSET_DELTA_AT, count - 1)
        .setLong(BatchView.BASE_TIMESTAMP_AT, baseTimestamp)
        .setLong(BatchView.MAX_TIMESTAMP_AT, maxTimestamp)
        .setLong(BatchView.PRODUCER_ID_AT, BatchView.NO_PRODUCER_ID)
        .setShort(BatchView.PRODUCER_EPOCH_AT, UNSET)
        .setInt(BatchView.BASE_SEQUENCE_AT, UNSET)
        .setInt(BatchView.RECORD_COUNT_AT, count);
    BatchView batch = BatchView.first(buffer);
    batch.renewChecksum();
    return batch;
  }

  private void field(byte @Nullable [] content) throws IOException {
    varint(content == null ? UNSET : content.length);
    if (content != null) {
      records.write(content);
    }
  }

  private void varint(long value) throws IOException {
    long rest = zigzag(value);
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      records.write((int) rest | 0x80);
    }
    records.write((int) rest);
  }

  private static int sizeOf(byte @Nullable [] content) {
    return content == null ? 1 : sizeOf(content.length) + content.length;
  }

  private static int sizeOf(long value) {
    return (Long.SIZE + 6 - Long.numberOfLeadingZeros(zigzag(value) | 1)) / 7;
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }
}
