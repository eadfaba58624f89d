package dev.odradek.server.console.query;

import dev.odradek.server.http.HttpApiException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads or searches the records of partitions that a broker leads, up to the high watermark.
 *
 * @param from where to start in each partition. A negative offset means {@code timestamp} if that
 *     is given, and otherwise the log start offset.
 * @param isLatest true to return the last {@code limit} records instead of the first
 * @param maxBytes how much of each key and value to return
 */
public record RecordsQuery(
    String topic,
    List<PartitionOffset> from,
    @Nullable Long timestamp,
    boolean isLatest,
    String search,
    int limit,
    int maxBytes)
    implements BrokerQuery<RecordSearchResult> {
  public static final int MAX_RECORDS = 500;
  public static final int PREVIEW_BYTES = 1024;
  public static final int MAX_SINGLE_RECORD_BYTES = 2 << 20;
  private static final int MAX_SEARCH_LENGTH = 200;

  public RecordsQuery {
    if (limit < 1
        || limit > MAX_RECORDS
        || maxBytes < 0
        || maxBytes > (limit == 1 ? MAX_SINGLE_RECORD_BYTES : PREVIEW_BYTES)) {
      throw HttpApiException.invalid("The limit has to be from 1 to " + MAX_RECORDS + ".");
    }
    if (search.length() > MAX_SEARCH_LENGTH) {
      throw HttpApiException.invalid(
          "A search may have at most " + MAX_SEARCH_LENGTH + " characters.");
    }
  }

  @Override
  public Class<RecordSearchResult> resultType() {
    return RecordSearchResult.class;
  }
}
