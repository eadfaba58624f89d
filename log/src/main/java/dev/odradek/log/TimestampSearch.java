package dev.odradek.log;

import dev.odradek.log.LogView.OffsetAndTimestamp;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentBounds;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Finds records by timestamp, for ListOffsets. Timestamps need not increase with offsets, so a
 * search skips segments by their largest timestamp, enters one through its time index, and reads
 * batch headers until one can hold the record. Only such a batch is decompressed.
 */
record TimestampSearch(LogView view) {
  @Nullable OffsetAndTimestamp offsetForTimestamp(long timestamp, long untilOffset)
      throws IOException {
    List<OffsetAndTimestamp> found = new ArrayList<>(1);
    for (LogSegment segment : view.segmentsFrom(view.logStartOffset())) {
      if (found.isEmpty() && segment.bounds().maxTimestamp() >= timestamp) {
        LogView.scan(
            segment,
            Math.max(view.logStartOffset(), segment.offsetBefore(timestamp)),
            untilOffset,
            cursor ->
                cursor.header().maxTimestamp() < timestamp
                    || !searchBatch(cursor.load(), timestamp, found));
      }
    }
    return found.isEmpty() ? null : found.get(0);
  }

  private boolean searchBatch(BatchView batch, long timestamp, List<OffsetAndTimestamp> found) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        if (records.timestamp() >= timestamp && records.offset() >= view.logStartOffset()) {
          return found.add(new OffsetAndTimestamp(records.offset(), records.timestamp()));
        }
      }
    }
    return false;
  }

  @Nullable OffsetAndTimestamp offsetOfMaxTimestamp(long untilOffset) throws IOException {
    var largest = new LongAccumulator(Math::max, BatchView.NO_TIMESTAMP);
    for (LogSegment segment : view.segmentsFrom(view.logStartOffset())) {
      SegmentBounds bounds = segment.bounds();
      if (segment.baseOffset() >= view.logStartOffset()
          && bounds.offsetOfMaxTimestamp() < untilOffset
          && hasRecordWithMaxTimestamp(segment)) {
        largest.accumulate(bounds.maxTimestamp());
      } else {
        LogView.scan(
            segment,
            view.logStartOffset(),
            untilOffset,
            cursor -> accumulateMaxTimestamp(cursor, largest));
      }
    }
    return largest.get() < 0 ? null : offsetForTimestamp(largest.get(), untilOffset);
  }

  /** A batch that the cleaner has emptied keeps a largest timestamp that no record has. */
  private static boolean hasRecordWithMaxTimestamp(LogSegment segment) throws IOException {
    return LogView.scan(
        segment,
        segment.bounds().offsetOfMaxTimestamp(),
        segment.bounds().offsetOfMaxTimestamp() + 1,
        cursor -> cursor.header().recordCount() > 0);
  }

  private boolean accumulateMaxTimestamp(BatchCursor cursor, LongAccumulator largest)
      throws IOException {
    if (cursor.header().baseOffset() < view.logStartOffset()) {
      try (var records = new RecordReader(cursor.load())) {
        while (records.next()) {
          largest.accumulate(
              records.offset() < view.logStartOffset()
                  ? BatchView.NO_TIMESTAMP
                  : records.timestamp());
        }
      }
    } else if (cursor.header().recordCount() > 0) {
      largest.accumulate(cursor.header().maxTimestamp());
    }
    return true;
  }
}
