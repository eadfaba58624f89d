package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * The topic configs against which produced batches are validated.
 *
 * @param maxRecordBytes the limit on the decompressed size of one record in a compressed batch
 * @param requiresKeys true if the topic is compacted
 * @param codec the codec in which batches are stored, or null to keep the producer's
 */
public record BatchValidationConfig(
    int maxBatchBytes,
    int maxRecordBytes,
    boolean requiresKeys,
    boolean logAppendTime,
    long maxTimestampBeforeMs,
    long maxTimestampAfterMs,
    @Nullable CompressionCodec codec) {

  /** Returns the config for a broker whose clock is that far ahead of its producers' clocks. */
  public BatchValidationConfig forClockAheadBy(long aheadMs) {
    return aheadMs == 0
        ? this
        : new BatchValidationConfig(
            maxBatchBytes,
            maxRecordBytes,
            requiresKeys,
            logAppendTime,
            maxTimestampBeforeMs + Math.min(aheadMs, Long.MAX_VALUE - maxTimestampBeforeMs),
            maxTimestampAfterMs,
            codec);
  }

  boolean allowsTimestamp(long timestamp, long nowMs) {
    if (logAppendTime || timestamp == BatchView.NO_TIMESTAMP) {
      return true;
    }
    // The comparison is unsigned, because the distance between two longs can overflow.
    return timestamp <= nowMs
        ? maxTimestampBeforeMs == Long.MAX_VALUE
            || Long.compareUnsigned(nowMs - timestamp, maxTimestampBeforeMs) <= 0
        : timestamp - nowMs <= maxTimestampAfterMs;
  }
}
