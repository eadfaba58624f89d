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
 * Records of partitions that a broker leads, up to the high watermark.
 *
 * @param from an offset below zero stands for the time, if there is one, and otherwise for the
 *     start
 * @param isLatest whether to skip to the last {@code limit} offsets
 * @param maxBytes of each key and value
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

  /** A process scans so many at a time, however many people search. */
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
