package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as the API returns it.
 *
 * @param isIncomplete true if some headers are left out, or the record is so large that all of its
 *     content is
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

  /**
   * The outcome of a record's transaction. UNDECIDED covers all that is not aborted from the last
   * stable offset on, so also a committed transaction behind an open one.
   */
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
