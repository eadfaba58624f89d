package dev.odradek.protocol.record;

/**
 * What a topic demands of the batches produced to it.
 *
 * @param maxRecordBytes the limit on one record of a compressed batch, once inflated
 * @param needsKeys whether the topic is compacted
 */
public record BatchRules(
    int maxBatchBytes,
    int maxRecordBytes,
    boolean needsKeys,
    boolean logAppendTime,
    long maxTimestampBeforeMs,
    long maxTimestampAfterMs) {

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
