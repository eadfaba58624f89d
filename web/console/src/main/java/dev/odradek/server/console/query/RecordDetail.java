package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as it is shown.
 *
 * @param isIncomplete whether headers are left out or, because it is very large, everything
 */
@SchemaName("ShownRecord")
public record RecordDetail(
    int partition,
    long offset,
    long timestamp,
    int sizeBytes,
    @Nullable RecordBytes key,
    @Nullable RecordBytes value,
    List<Header> headers,
    boolean isIncomplete,
    @Nullable TransactionOutcome transaction) {
  @SchemaName("Header")
  public record Header(String name, @Nullable RecordBytes value) {}

  /** UNDECIDED also covers a transaction that has been committed behind one that is still open. */
  public enum TransactionOutcome {
    COMMITTED,
    ABORTED,
    UNDECIDED
  }

  RecordDetail withOutcome(TransactionOutcome outcome) {
    return new RecordDetail(
        partition, offset, timestamp, sizeBytes, key, value, headers, isIncomplete, outcome);
  }
}
