package dev.odradek.log;

import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.segment.SegmentBounds;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * A log's bounds and segments at one moment. Whoever takes several facts from one view gets facts
 * that belong together.
 *
 * @param firstUnstableOffset where the first transaction begins whose marker is not committed, if
 *     any does
 */
public record LogView(
    long logStartOffset,
    long highWatermark,
    long logEndOffset,
    long firstUnstableOffset,
    List<LogSegment> segments) {
  /** Of a log with no unsettled transaction. */
  public LogView(
      long logStartOffset, long highWatermark, long logEndOffset, List<LogSegment> segments) {
    this(logStartOffset, highWatermark, logEndOffset, Long.MAX_VALUE, segments);
  }

  /** A record's place in the log and in time. */
  public record OffsetAndTimestamp(long offset, long timestamp) {}

  /** Takes each batch of a scan, and says whether to go on. */
  public interface BatchVisitor {
    boolean visit(BatchCursor batchCursor) throws IOException;
  }

  /**
   * The last stable offset: below it, every record is committed and every transaction has ended.
   */
  public long lastStableOffset() {
    return Math.max(logStartOffset, Math.min(highWatermark, firstUnstableOffset));
  }

  /** The aborted transactions that overlap the offsets, in the order of their markers. */
  public List<AbortedTxn> abortedTxnsBetween(long fromOffset, long untilOffset) throws IOException {
    List<AbortedTxn> found = new ArrayList<>(0);
    for (LogSegment segment : segmentsFrom(fromOffset)) {
      if (fromOffset >= untilOffset
          || !segment.collectAbortedTxns(fromOffset, untilOffset, found)) {
        break;
      }
    }
    return found;
  }

  /** The segment that is appended to. A log that never held a record has none. */
  public @Nullable LogSegment activeSegment() {
    return segments.isEmpty() ? null : segments.get(segments.size() - 1);
  }

  public List<LogSegment> closedSegments() {
    return segments.subList(0, Math.max(0, segments.size() - 1));
  }

  /** The first offset that is beyond a segment's range. */
  public long untilOffsetOf(int index) {
    return index + 1 < segments.size() ? segments.get(index + 1).baseOffset() : logEndOffset;
  }

  public long sizeBytes() {
    return segments.stream().mapToLong(segment -> segment.bounds().sizeBytes()).sum();
  }

  /** See {@link LogSegment#read}. A gap that compaction left is skipped. */
  public LogSlice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne)
      throws IOException {
    if (offset < untilOffset) {
      for (LogSegment segment : segmentsFrom(offset)) {
        SegmentBounds bounds = segment.bounds();
        if (bounds.nextOffset() > offset && bounds.sizeBytes() > 0) {
          return segment.read(offset, untilOffset, maxBytes, atLeastOne);
        }
      }
    }
    return LogSlice.EMPTY;
  }

  /** Visits the batches that hold or follow {@code offset}, up to the view's end. */
  public void scan(long offset, BatchVisitor visitor) throws IOException {
    for (LogSegment segment : segmentsFrom(offset)) {
      if (!scan(segment, offset, logEndOffset, visitor)) {
        return;
      }
    }
  }

  static boolean scan(LogSegment segment, long offset, long untilOffset, BatchVisitor visitor)
      throws IOException {
    if (segment.bounds().nextOffset() <= offset) {
      return true;
    }
    try (BatchCursor cursor = segment.scanFrom(offset)) {
      while (cursor.next() && cursor.header().baseOffset() < untilOffset) {
        if (cursor.header().lastOffset() >= offset && !visitor.visit(cursor)) {
          return false;
        }
      }
    }
    return true;
  }

  /** The first record, by offset, whose timestamp is at least the one given. It may inflate. */
  public @Nullable OffsetAndTimestamp offsetForTimestamp(long timestamp, long untilOffset)
      throws IOException {
    List<OffsetAndTimestamp> found = new ArrayList<>(1);
    for (LogSegment segment : segmentsFrom(logStartOffset)) {
      if (found.isEmpty() && segment.bounds().maxTimestamp() >= timestamp) {
        scan(
            segment,
            Math.max(logStartOffset, segment.offsetBefore(timestamp)),
            untilOffset,
            batchCursor ->
                batchCursor.header().maxTimestamp() < timestamp
                    || !search(batchCursor.load(), timestamp, found));
      }
    }
    return found.isEmpty() ? null : found.get(0);
  }

  private boolean search(BatchView batch, long timestamp, List<OffsetAndTimestamp> found) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        if (records.timestamp() >= timestamp && records.offset() >= logStartOffset) {
          return found.add(new OffsetAndTimestamp(records.offset(), records.timestamp()));
        }
      }
    }
    return false;
  }

  /** The first record that has the largest timestamp. */
  public @Nullable OffsetAndTimestamp offsetOfMaxTimestamp(long untilOffset) throws IOException {
    var largest = new LongAccumulator(Math::max, BatchView.NO_TIMESTAMP);
    for (LogSegment segment : segmentsFrom(logStartOffset)) {
      SegmentBounds bounds = segment.bounds();
      if (segment.baseOffset() >= logStartOffset
          && bounds.offsetOfMaxTimestamp() < untilOffset
          && hasRecordWithMaxTimestamp(segment)) {
        largest.accumulate(bounds.maxTimestamp());
      } else {
        scan(
            segment,
            logStartOffset,
            untilOffset,
            batchCursor -> accumulateMaxTimestamp(batchCursor, largest));
      }
    }
    return largest.get() < 0 ? null : offsetForTimestamp(largest.get(), untilOffset);
  }

  /** A batch that compaction has emptied keeps a timestamp that no record has. */
  private static boolean hasRecordWithMaxTimestamp(LogSegment segment) throws IOException {
    return scan(
        segment,
        segment.bounds().offsetOfMaxTimestamp(),
        segment.bounds().offsetOfMaxTimestamp() + 1,
        batchCursor -> batchCursor.header().recordCount() > 0);
  }

  private boolean accumulateMaxTimestamp(BatchCursor batchCursor, LongAccumulator largest)
      throws IOException {
    if (batchCursor.header().baseOffset() < logStartOffset) {
      try (var records = new RecordReader(batchCursor.load())) {
        while (records.next()) {
          largest.accumulate(
              records.offset() < logStartOffset ? BatchView.NO_TIMESTAMP : records.timestamp());
        }
      }
    } else if (batchCursor.header().recordCount() > 0) {
      largest.accumulate(batchCursor.header().maxTimestamp());
    }
    return true;
  }

  /** The segment whose range holds {@code offset}, and those after it. */
  public List<LogSegment> segmentsFrom(long offset) {
    int low = 0;
    int high = segments.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (segments.get(middle).baseOffset() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return segments.subList(low, segments.size());
  }
}
