package dev.odradek.server.lab;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.server.console.query.CommittedRecords;
import java.io.IOException;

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
    CommittedRecords.scan(
        view,
        nextOffset,
        record -> {
          nextOffset = record.offset() + 1;
          return visitor.visit(record);
        });
    return view;
  }
}
