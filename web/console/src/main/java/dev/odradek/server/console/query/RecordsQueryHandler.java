package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.THROTTLING_QUOTA_EXCEEDED;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.platform.Clock;
import dev.odradek.replica.Partition;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Scans the partitions of a {@link RecordsQuery} one after another, within one budget. */
public record RecordsQueryHandler(ConsoleAuthorizer authorizer, LocalLeaders leaders, Clock clock)
    implements QueryHandler<RecordsQuery, RecordSearchResult> {
  /**
   * Limits the concurrent scans, however many people search. It is static because all brokers of a
   * process share the CPUs that it protects.
   */
  private static final Semaphore SCAN_PERMITS = new Semaphore(2, true);

  @Override
  public RecordSearchResult handle(HttpPrincipal principal, RecordsQuery query) {
    authorizer.require(principal, READ, TOPIC, query.topic());
    acquireScanPermit();
    try {
      Long timestamp = query.timestamp();
      var budget = new RecordScan.ScanBudget(clock);
      RecordSearchResult found =
          RecordSearchResult.merge(List.of(), query.limit(), query.isLatest());
      for (PartitionOffset position : query.from()) {
        Partition partition = leaders.get(query.topic(), position.partition());
        long offset =
            position.offset() < 0 && timestamp != null
                ? OffsetsForTimeQueryHandler.find(partition, timestamp)
                : position.offset();
        try {
          RecordSearchResult partitionResult =
              partition
                  .log()
                  .read(
                      view ->
                          new RecordScan(query, position.partition(), budget).run(view, offset));
          found =
              RecordSearchResult.merge(
                  List.of(found, partitionResult), query.limit(), query.isLatest());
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
