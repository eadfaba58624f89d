package dev.odradek.server.lab;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.Abort;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the records that a {@code read_committed} consumer would get. Begun again, it goes
 * on where it was.
 */
final class CommittedRecords implements PartitionLog.Reading<LogView> {
  private final Topics.Visitor visitor;
  private long nextOffset;

  CommittedRecords(long fromOffset, Topics.Visitor visitor) {
    nextOffset = fromOffset;
    this.visitor = visitor;
  }

  @Override
  public LogView from(LogView view) throws IOException {
    nextOffset = Math.max(nextOffset, view.startOffset());
    Map<Long, NavigableMap<Long, Abort>> aborts = new HashMap<>();
    for (Abort abort : view.abortsBetween(nextOffset, view.stableOffset())) {
      aborts
          .computeIfAbsent(abort.producerId(), id -> new TreeMap<>())
          .put(abort.firstOffset(), abort);
    }
    view.scan(
        nextOffset,
        at -> {
          BatchView header = at.header();
          return header.baseOffset() < view.stableOffset()
              && (header.isControl()
                  || isAborted(header, aborts.get(header.producerId()))
                  || visit(at.load()));
        });
    return view;
  }

  private static boolean isAborted(
      BatchView batch, @Nullable NavigableMap<Long, Abort> byFirstOffset) {
    Map.Entry<Long, Abort> latest =
        byFirstOffset == null ? null : byFirstOffset.floorEntry(batch.baseOffset());
    return latest != null && batch.baseOffset() < latest.getValue().markerOffset();
  }

  private boolean visit(BatchView batch) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        if (records.offset() >= nextOffset) {
          nextOffset = records.offset() + 1;
          if (!visitor.visit(records)) {
            return false;
          }
        }
      }
    }
    return true;
  }
}
