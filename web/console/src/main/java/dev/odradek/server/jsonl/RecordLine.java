package dev.odradek.server.jsonl;

import dev.odradek.protocol.record.BatchBuilder;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that has not been written yet. Without a partition, a {@link Partitioner} chooses one,
 * and without a timestamp it gets the time of the write.
 */
@SuppressWarnings("ArrayRecordComponent") // The record is never compared or hashed.
public record RecordLine(
    @Nullable String topic,
    @Nullable Integer partition,
    @Nullable Long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<BatchBuilder.Header> headers) {
  /** The limit on the JSON of one record, without its line break. */
  public static final int MAX_LINE_BYTES = 16 << 20;

  /** The most that a record's or a header's length fields and deltas can take in a batch. */
  private static final int MAX_OVERHEAD_BYTES = 36;

  void addTo(BatchBuilder batch, long nowMs) {
    batch.add(timestamp == null ? nowMs : timestamp, key, value, headers);
  }

  /** Returns an upper bound on what the record adds to a batch that is not compressed. */
  long maxSizeBytes() {
    long sizeBytes =
        (long) MAX_OVERHEAD_BYTES
            + (key == null ? 0 : key.length)
            + (value == null ? 0 : value.length);
    for (BatchBuilder.Header header : headers) {
      ByteBuffer bytes = header.value();
      sizeBytes +=
          MAX_OVERHEAD_BYTES
              + 3L * header.name().length()
              + (bytes == null ? 0 : bytes.remaining());
    }
    return sizeBytes;
  }
}
