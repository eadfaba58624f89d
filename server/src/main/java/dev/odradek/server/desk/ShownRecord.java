package dev.odradek.server.desk;

import dev.odradek.server.json.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as it is shown.
 *
 * @param isIncomplete whether headers are left out or, because it is very large, everything
 */
@SchemaName("ShownRecord")
public record ShownRecord(
    int partition,
    long offset,
    long timestamp,
    int sizeBytes,
    @Nullable Bytes key,
    @Nullable Bytes value,
    List<Header> headers,
    boolean isIncomplete,
    @Nullable Fate transaction) {
  @SchemaName("Header")
  public record Header(String name, @Nullable Bytes value) {}

  /** UNDECIDED also covers a transaction that has been committed behind one that is still open. */
  public enum Fate {
    COMMITTED,
    ABORTED,
    UNDECIDED
  }

  ShownRecord with(Fate fate) {
    return new ShownRecord(
        partition, offset, timestamp, sizeBytes, key, value, headers, isIncomplete, fate);
  }
}
