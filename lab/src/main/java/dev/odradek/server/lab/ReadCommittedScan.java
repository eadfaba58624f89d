package dev.odradek.server.lab;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Visits the records that a {@code read_committed} consumer would get. The log restarts a read if a
 * segment is replaced under it, and the scan then continues after the last record that it visited.
 */
final class ReadCommittedScan implements PartitionLog.ViewReader<LogView> {
  private final TestTopics.RecordVisitor visitor;
  private long nextOffset;

  ReadCommittedScan(long fromOffset, TestTopics.RecordVisitor visitor) {
    nextOffset = fromOffset;
    this.visitor = visitor;
  }

  @Override
  public LogView read(LogView view) throws IOException {
    nextOffset = Math.max(nextOffset, view.logStartOffset());
    Map<Long, NavigableMap<Long, AbortedTxn>> abortedByProducer = new HashMap<>();
    for (AbortedTxn abortedTxn : view.abortedTxnsBetween(nextOffset, view.lastStableOffset())) {
      abortedByProducer
          .computeIfAbsent(abortedTxn.producerId(), id -> new TreeMap<>())
          .put(abortedTxn.firstOffset(), abortedTxn);
    }
    view.scan(
        nextOffset,
        cursor -> {
          BatchView header = cursor.header();
          return header.baseOffset() < view.lastStableOffset()
              && (header.isControl()
                  || isAborted(header, abortedByProducer.get(header.producerId()))
                  || visit(cursor.load()));
        });
    return view;
  }

  private static boolean isAborted(
      BatchView batch, @Nullable NavigableMap<Long, AbortedTxn> byFirstOffset) {
    Map.Entry<Long, AbortedTxn> latest =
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
