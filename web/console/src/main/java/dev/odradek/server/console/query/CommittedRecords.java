package dev.odradek.server.console.query;

import dev.odradek.log.AbortedBatches;
import dev.odradek.log.LogView;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.function.Predicate;

/** Reads a log as a {@code read_committed} consumer would. */
public final class CommittedRecords {
  private CommittedRecords() {}

  /**
   * Lends the visitor each committed record from {@code fromOffset} on, until it returns false or
   * the last stable offset is reached.
   */
  public static void scan(LogView view, long fromOffset, Predicate<RecordReader> visitor)
      throws IOException {
    long firstOffset = Math.max(fromOffset, view.logStartOffset());
    view.scan(
        firstOffset,
        new LogView.BatchVisitor() {
          private final AbortedBatches aborted = new AbortedBatches(view);

          @Override
          public boolean visit(BatchCursor cursor) throws IOException {
            BatchView header = cursor.header();
            if (header.baseOffset() >= view.lastStableOffset()) {
              return false;
            }
            return header.isControl()
                || aborted.contains(header)
                || visitRecords(cursor.load(), firstOffset, visitor);
          }
        });
  }

  private static boolean visitRecords(
      BatchView batch, long firstOffset, Predicate<RecordReader> visitor) {
    try (var records = new RecordReader(batch)) {
      boolean wantsMore = true;
      while (wantsMore && records.next()) {
        wantsMore = records.offset() < firstOffset || visitor.test(records);
      }
      return wantsMore;
    }
  }
}
