package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.THROTTLING_QUOTA_EXCEEDED;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.replica.Partition;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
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

  /** Limits the concurrent scans of the whole process, however many people search. */
  private static final Semaphore SCAN_PERMITS = new Semaphore(2, true);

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
  public RecordSearchResult answer(ConsoleBackend desk, HttpPrincipal principal) {
    desk.require(principal, READ, TOPIC, topic);
    acquireScanPermit();
    try {
      var budget = new RecordScan.ScanBudget(desk.clock());
      RecordSearchResult found = RecordSearchResult.merge(List.of(), limit, isLatest);
      for (PartitionOffset position : from) {
        Partition partition = desk.led(topic, position.partition());
        long offset =
            position.offset() < 0 && timestamp != null
                ? OffsetsForTimeQuery.find(partition, timestamp)
                : position.offset();
        try {
          RecordSearchResult partitionResult =
              partition
                  .log()
                  .read(
                      view -> new RecordScan(this, position.partition(), budget).run(view, offset));
          found = RecordSearchResult.merge(List.of(found, partitionResult), limit, isLatest);
        } catch (IOException e) {
          ProtocolDescriptions.throwIfError(partition.storageError(e), null);
        }
      }
      return found;
    } finally {
      SCAN_PERMITS.release();
    }
  }

  private static void acquireScanPermit() {
    try {
      if (SCAN_PERMITS.tryAcquire(2, SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new HttpApiException(
        THROTTLING_QUOTA_EXCEEDED,
        "The broker is busy with other searches. Try again in a moment.");
  }
}
