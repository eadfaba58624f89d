package dev.odradek.log.segment;

import dev.odradek.protocol.wire.Records;
import java.io.IOException;

/**
 * Finds the range of whole batches that a fetch gets from a segment, within the bounds that the
 * segment had at one moment.
 */
record SegmentReader(LogSegment segment, SegmentBounds bounds) {
  /** See {@link LogSegment#read}. */
  LogSlice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne)
      throws IOException {
    try (var cursor =
        segment.cursor(segment.positionBefore(offset), bounds, BatchCursor.LOOKUP_WINDOW_BYTES)) {
      if (!cursor.advanceTo(offset) || cursor.header().lastOffset() >= untilOffset) {
        return LogSlice.EMPTY;
      }
      int start = cursor.position();
      int firstBytes = cursor.header().sizeBytes();
      if (firstBytes > maxBytes) {
        return atLeastOne
            ? new LogSlice(cursor.slice(start, firstBytes), cursor.header().lastOffset() + 1, true)
            : new LogSlice(Records.EMPTY, -1, true);
      }
      int limit = (int) Math.min((long) start + maxBytes, bounds.sizeBytes());
      if (limit == bounds.sizeBytes() && untilOffset >= bounds.nextOffset()) {
        return new LogSlice(
            cursor.slice(start, limit - start),
            bounds.nextOffset(),
            untilOffset > bounds.nextOffset());
      }
      cursor.skipTo(Math.min(segment.batchAtOrBefore(limit), segment.positionBefore(untilOffset)));
      boolean isPartial = false;
      while (!isPartial && cursor.next() && cursor.header().lastOffset() < untilOffset) {
        isPartial = cursor.header().sizeBytes() > limit - cursor.position();
      }
      long nextOffset =
          cursor.position() < bounds.sizeBytes()
              ? cursor.header().baseOffset()
              : bounds.nextOffset();
      return new LogSlice(cursor.slice(start, cursor.position() - start), nextOffset, isPartial);
    }
  }
}
