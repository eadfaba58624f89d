package dev.odradek.log.segment;

import dev.odradek.protocol.record.BatchView;

/**
 * A segment's size, next offset and timestamps at one moment.
 *
 * @param firstTimestamp the largest timestamp of its first batch, from which its age is counted
 * @param offsetOfMaxTimestamp the last offset of the first batch that has the largest timestamp
 */
public record SegmentBounds(
    int sizeBytes,
    long nextOffset,
    long firstTimestamp,
    long maxTimestamp,
    long offsetOfMaxTimestamp) {

  static SegmentBounds empty(long baseOffset) {
    return new SegmentBounds(
        0, baseOffset, BatchView.NO_TIMESTAMP, BatchView.NO_TIMESTAMP, baseOffset);
  }

  SegmentBounds plus(BatchView batch) {
    boolean isLater = batch.maxTimestamp() > maxTimestamp;
    return new SegmentBounds(
        Math.addExact(sizeBytes, batch.sizeBytes()),
        batch.lastOffset() + 1,
        sizeBytes == 0 ? batch.maxTimestamp() : firstTimestamp,
        isLater ? batch.maxTimestamp() : maxTimestamp,
        isLater ? batch.lastOffset() : offsetOfMaxTimestamp);
  }
}
