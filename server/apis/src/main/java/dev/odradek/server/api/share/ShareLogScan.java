package dev.odradek.server.api.share;

import dev.odradek.coordinator.delivery.Acquisition;
import dev.odradek.log.AbortedBatches;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.Records;
import java.io.IOException;
import java.util.function.Supplier;

/**
 * Offers an {@link Acquisition} the batches of one segment, and returns the slice that holds what
 * it chose. Markers, empty batches and, under {@code read_committed}, aborted ones are passed over,
 * because a share consumer gets no list of aborted transactions.
 *
 * @param isFirst whether the first batch is taken even if it is larger than {@code maxBytes}
 */
record ShareLogScan(
    Supplier<Acquisition> newAcquisition,
    long fromOffset,
    boolean readsCommitted,
    int maxBytes,
    boolean isFirst)
    implements PartitionLog.ViewReader<ShareLogScan.Result> {
  /**
   * A scan runs on an event loop, so one that finds nothing to deliver is cut into steps of this
   * much.
   */
  private static final int MAX_SKIPPED_BYTES = 4 << 20;

  /** The receiver releases the records. */
  record Result(Acquisition acquisition, Records records) {}

  static long endOf(LogView view, boolean readsCommitted) {
    return readsCommitted ? view.lastStableOffset() : view.highWatermark();
  }

  @Override
  public Result read(LogView view) throws IOException {
    Acquisition acquisition = newAcquisition.get();
    long endOffset = endOf(view, readsCommitted);
    for (LogSegment segment : view.segmentsFrom(fromOffset)) {
      if (segment.bounds().nextOffset() > fromOffset && segment.bounds().sizeBytes() > 0) {
        try (BatchCursor cursor = segment.headersFrom(fromOffset)) {
          return new Result(
              acquisition, scan(cursor, acquisition, endOffset, new AbortedBatches(view)));
        }
      }
    }
    acquisition.skipUntil(endOffset); // Compaction has left nothing from here on.
    return new Result(acquisition, Records.EMPTY);
  }

  private Records scan(
      BatchCursor cursor, Acquisition acquisition, long endOffset, AbortedBatches aborted)
      throws IOException {
    int start = -1;
    int end = -1;
    long skippedBytes = 0;
    boolean wantsMore = true;
    while (wantsMore && skippedBytes < MAX_SKIPPED_BYTES && cursor.next()) {
      BatchView header = cursor.header();
      long lastOffset = header.lastOffset();
      int sizeBytes = header.sizeBytes();
      if (lastOffset < fromOffset) {
        continue;
      }
      if (lastOffset >= endOffset) {
        acquisition.skipUntil(Math.min(header.baseOffset(), endOffset));
        break;
      }
      if (header.isControl()
          || header.recordCount() == 0
          || (readsCommitted && aborted.contains(header))) {
        acquisition.skipUntil(lastOffset + 1);
        skippedBytes += sizeBytes + MAX_SKIPPED_BYTES / 1000;
        continue;
      }
      long totalBytes = (long) sizeBytes + (start < 0 ? 0 : cursor.position() - start);
      if (totalBytes > maxBytes && !(start < 0 && isFirst)) {
        break;
      }
      long countBefore = acquisition.acquiredCount();
      wantsMore = acquisition.offer(header.baseOffset(), lastOffset);
      if (acquisition.acquiredCount() > countBefore) {
        start = start < 0 ? cursor.position() : start;
        end = cursor.position() + sizeBytes;
      }
    }
    return start < 0 ? Records.EMPTY : cursor.slice(start, end - start);
  }
}
