package dev.odradek.log;

import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.Extent;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Slice;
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
 * @param unsettledOffset where the first transaction begins whose marker is not committed, if any
 *     does
 */
public record LogView(
    long startOffset,
    long highWatermark,
    long endOffset,
    long unsettledOffset,
    List<Segment> segments) {
  /** Of a log with no unsettled transaction. */
  public LogView(long startOffset, long highWatermark, long endOffset, List<Segment> segments) {
    this(startOffset, highWatermark, endOffset, Long.MAX_VALUE, segments);
  }

  /** A record's place in the log and in time. */
  public record TimedOffset(long offset, long timestamp) {}

  /** Takes each batch of a scan, and says whether to go on. */
  public interface Visitor {
    boolean visit(BatchCursor at) throws IOException;
  }

  /**
   * The last stable offset: below it, every record is committed and every transaction has ended.
   */
  public long stableOffset() {
    return Math.max(startOffset, Math.min(highWatermark, unsettledOffset));
  }

  /** The aborted transactions that overlap the offsets, in the order of their markers. */
  public List<Abort> abortsBetween(long fromOffset, long untilOffset) throws IOException {
    List<Abort> found = new ArrayList<>(0);
    for (Segment segment : segmentsFrom(fromOffset)) {
      if (fromOffset >= untilOffset || !segment.collectAborts(fromOffset, untilOffset, found)) {
        break;
      }
    }
    return found;
  }

  /** The segment that is appended to. A log that never held a record has none. */
  public @Nullable Segment active() {
    return segments.isEmpty() ? null : segments.get(segments.size() - 1);
  }

  public List<Segment> closedSegments() {
    return segments.subList(0, Math.max(0, segments.size() - 1));
  }

  /** The first offset that is beyond a segment's range. */
  public long untilOffsetOf(int index) {
    return index + 1 < segments.size() ? segments.get(index + 1).baseOffset() : endOffset;
  }

  public long sizeBytes() {
    return segments.stream().mapToLong(segment -> segment.extent().sizeBytes()).sum();
  }

  /** See {@link Segment#read}. A gap that compaction left is skipped. */
  public Slice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne)
      throws IOException {
    if (offset < untilOffset) {
      for (Segment segment : segmentsFrom(offset)) {
        Extent extent = segment.extent();
        if (extent.nextOffset() > offset && extent.sizeBytes() > 0) {
          return segment.read(offset, untilOffset, maxBytes, atLeastOne);
        }
      }
    }
    return Slice.NOTHING;
  }

  /** Visits the batches that hold or follow {@code offset}, up to the view's end. */
  public void scan(long offset, Visitor visitor) throws IOException {
    for (Segment segment : segmentsFrom(offset)) {
      if (!scan(segment, offset, endOffset, visitor)) {
        return;
      }
    }
  }

  static boolean scan(Segment segment, long offset, long untilOffset, Visitor visitor)
      throws IOException {
    if (segment.extent().nextOffset() <= offset) {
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
  public @Nullable TimedOffset firstAtOrAfter(long timestamp, long untilOffset) throws IOException {
    List<TimedOffset> found = new ArrayList<>(1);
    for (Segment segment : segmentsFrom(startOffset)) {
      if (found.isEmpty() && segment.extent().maxTimestamp() >= timestamp) {
        scan(
            segment,
            Math.max(startOffset, segment.offsetBefore(timestamp)),
            untilOffset,
            at -> at.header().maxTimestamp() < timestamp || !search(at.load(), timestamp, found));
      }
    }
    return found.isEmpty() ? null : found.get(0);
  }

  private boolean search(BatchView batch, long timestamp, List<TimedOffset> found) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        if (records.timestamp() >= timestamp && records.offset() >= startOffset) {
          return found.add(new TimedOffset(records.offset(), records.timestamp()));
        }
      }
    }
    return false;
  }

  /** The first record that has the largest timestamp. */
  public @Nullable TimedOffset withLargestTimestamp(long untilOffset) throws IOException {
    var largest = new LongAccumulator(Math::max, BatchView.NO_TIMESTAMP);
    for (Segment segment : segmentsFrom(startOffset)) {
      Extent extent = segment.extent();
      if (segment.baseOffset() >= startOffset
          && extent.offsetOfMaxTimestamp() < untilOffset
          && holdsItsMaxTimestamp(segment)) {
        largest.accumulate(extent.maxTimestamp());
      } else {
        scan(segment, startOffset, untilOffset, at -> offerTimestamps(at, largest));
      }
    }
    return largest.get() < 0 ? null : firstAtOrAfter(largest.get(), untilOffset);
  }

  /** A batch that compaction has emptied keeps a timestamp that no record has. */
  private static boolean holdsItsMaxTimestamp(Segment segment) throws IOException {
    return scan(
        segment,
        segment.extent().offsetOfMaxTimestamp(),
        segment.extent().offsetOfMaxTimestamp() + 1,
        at -> at.header().recordCount() > 0);
  }

  private boolean offerTimestamps(BatchCursor at, LongAccumulator largest) throws IOException {
    if (at.header().baseOffset() < startOffset) {
      try (var records = new RecordReader(at.load())) {
        while (records.next()) {
          largest.accumulate(
              records.offset() < startOffset ? BatchView.NO_TIMESTAMP : records.timestamp());
        }
      }
    } else if (at.header().recordCount() > 0) {
      largest.accumulate(at.header().maxTimestamp());
    }
    return true;
  }

  /** The segment whose range holds {@code offset}, and those after it. */
  public List<Segment> segmentsFrom(long offset) {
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
