package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * What a topic demands of the batches produced to it.
 *
 * @param maxRecordBytes the limit on one record of a compressed batch, once inflated
 * @param requiresKeys whether the topic is compacted
 * @param codec what batches are stored in, or null to keep the producer's
 */
public record BatchValidationConfig(
    int maxBatchBytes,
    int maxRecordBytes,
    boolean requiresKeys,
    boolean logAppendTime,
    long maxTimestampBeforeMs,
    long maxTimestampAfterMs,
    @Nullable CompressionCodec codec) {

  boolean allowsTimestamp(long timestamp, long nowMs) {
    if (logAppendTime || timestamp == BatchView.NO_TIMESTAMP) {
      return true;
    }
    // Compared as unsigned, because the distance between two longs can overflow.
    return timestamp <= nowMs
        ? maxTimestampBeforeMs == Long.MAX_VALUE
            || Long.compareUnsigned(nowMs - timestamp, maxTimestampBeforeMs) <= 0
        : timestamp - nowMs <= maxTimestampAfterMs;
  }
}
