package dev.odradek.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.compression.CompressionCodec;
import io.netty.buffer.ByteBuf;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one v2 batch on the heap, with offsets from 0 and no sequence number. */
public final class BatchBuilder implements AutoCloseable {
  private static final int UNSET = -1;

  private final Compression compression;
  private final RecordOutput records;
  private long baseTimestamp;
  private long maxTimestamp = BatchView.NO_TIMESTAMP;
  private int count;

  public BatchBuilder(Compression compression) {
    this(CompressionCodec.withDefaultLevel(compression), Integer.MAX_VALUE);
  }

  /** Creates a builder that throws {@link TooLargeException} once the batch is past the limit. */
  public BatchBuilder(CompressionCodec codec, int maxBatchBytes) {
    compression = codec.type();
    records = new RecordOutput(codec, maxBatchBytes);
  }

  public BatchBuilder add(long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
    return add(timestamp, key, value, List.of());
  }

  /** A header of a record. */
  public record Header(String name, @Nullable ByteBuffer value) {}

  public BatchBuilder add(
      long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    List<@Nullable ByteBuffer> parts = new ArrayList<>(0);
    for (Header header : headers) {
      parts.add(UTF_8.encode(header.name));
      parts.add(header.value);
    }
    long headerBytes = RecordOutput.sizeOf(headers.size());
    for (ByteBuffer part : parts) {
      headerBytes += part == null ? 1 : RecordOutput.sizeOf(part.remaining()) + part.remaining();
    }
    begin(
        timestamp, key == null ? UNSET : key.length, value == null ? 0 : value.length, headerBytes);
    if (key != null) {
      records.write(key, 0, key.length);
    }
    beginValue(value == null ? UNSET : value.length);
    if (value != null) {
      records.write(value, 0, value.length);
    }
    records.varint(headers.size());
    for (ByteBuffer part : parts) {
      records.varint(part == null ? UNSET : part.remaining());
      if (part != null) {
        records.write(part.duplicate());
      }
    }
    return this;
  }

  /**
   * Starts a record that is streamed because it may be too large to hold. The caller writes the key
   * to the returned stream, and then calls {@link #beginValue} and {@link #endRecord}. A length of
   * -1 stands for null.
   */
  public OutputStream begin(long timestamp, int keyLength, int valueBytes) {
    return begin(timestamp, keyLength, valueBytes, RecordOutput.sizeOf(0));
  }

  private OutputStream begin(long timestamp, int keyLength, int valueBytes, long headerBytes) {
    if (count == 0) {
      baseTimestamp = timestamp;
    }
    maxTimestamp = Math.max(maxTimestamp, timestamp);
    // The length of a null value takes one byte, as an empty one's does.
    long restBytes =
        (long) Math.max(keyLength, 0) + RecordOutput.sizeOf(valueBytes) + valueBytes + headerBytes;
    records.begin(timestamp - baseTimestamp, count++, keyLength, restBytes);
    return records;
  }

  /** Returns the stream to which the caller writes the value. */
  public OutputStream beginValue(int valueLength) {
    records.varint(valueLength);
    return records;
  }

  public void endRecord() {
    records.varint(0); // The record has no headers.
  }

  /** Returns the batch, which is on the heap and needs no release. */
  public BatchView build() {
    return build(0, BatchView.NO_PRODUCER_ID, (short) UNSET);
  }

  /**
   * Returns a batch that the broker writes as part of a producer's transaction, such as an offset
   * commit.
   */
  public BatchView buildInTransaction(long producerId, short producerEpoch) {
    return build(BatchView.TRANSACTIONAL_BIT, producerId, producerEpoch);
  }

  BatchView build(int flags, long producerId, short producerEpoch) {
    ByteBuf buffer = records.finish();
    buffer
        .setInt(BatchView.LEADER_EPOCH_AT, UNSET)
        .setByte(BatchView.MAGIC_AT, BatchView.MAGIC)
        .setInt(BatchView.LAST_OFFSET_DELTA_AT, count - 1)
        .setLong(BatchView.PRODUCER_ID_AT, producerId)
        .setShort(BatchView.PRODUCER_EPOCH_AT, producerEpoch)
        .setInt(BatchView.BASE_SEQUENCE_AT, UNSET);
    return BatchView.first(buffer)
        .completeHeader(compression.id() | flags, baseTimestamp, maxTimestamp, count);
  }

  /**
   * Frees the compressor. This is needed only if the builder compresses and has not built its
   * batch.
   */
  @Override
  public void close() {
    records.close();
  }
}
