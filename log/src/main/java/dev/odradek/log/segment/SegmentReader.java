package dev.odradek.log.segment;

import dev.odradek.protocol.wire.Records;
import java.io.IOException;

/** Finds whole batches in a segment, as far as it reached at one moment. */
record SegmentReader(Segment segment, Extent reach) {
  /** See {@link Segment#read}. */
  Slice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne) throws IOException {
    try (var cursor =
        segment.cursor(segment.positionBefore(offset), reach, BatchCursor.LOOKUP_WINDOW_BYTES)) {
      if (!cursor.advanceTo(offset) || cursor.header().lastOffset() >= untilOffset) {
        return Slice.NOTHING;
      }
      int start = cursor.position();
      int firstBytes = cursor.header().sizeBytes();
      if (firstBytes > maxBytes) {
        return atLeastOne
            ? new Slice(cursor.slice(start, firstBytes), cursor.header().lastOffset() + 1, true)
            : new Slice(Records.EMPTY, -1, true);
      }
      int limit = (int) Math.min((long) start + maxBytes, reach.sizeBytes());
      if (limit == reach.sizeBytes() && untilOffset >= reach.nextOffset()) {
        return new Slice(
            cursor.slice(start, limit - start),
            reach.nextOffset(),
            untilOffset > reach.nextOffset());
      }
      cursor.skipTo(Math.min(segment.batchAtOrBefore(limit), segment.positionBefore(untilOffset)));
      boolean isPartial = false;
      while (!isPartial && cursor.next() && cursor.header().lastOffset() < untilOffset) {
        isPartial = cursor.header().sizeBytes() > limit - cursor.position();
      }
      long nextOffset =
          cursor.position() < reach.sizeBytes() ? cursor.header().baseOffset() : reach.nextOffset();
      return new Slice(cursor.slice(start, cursor.position() - start), nextOffset, isPartial);
    }
  }
}
