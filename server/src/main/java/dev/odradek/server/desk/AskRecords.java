package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.THROTTLING_QUOTA_EXCEEDED;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.replica.Partition;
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
public record AskRecords(
    String topic,
    List<Position> from,
    @Nullable Long timestamp,
    boolean isLatest,
    String search,
    int limit,
    int maxBytes)
    implements Question<Findings> {
  public static final int MAX_RECORDS = 500;
  public static final int PREVIEW_BYTES = 1024;
  public static final int WHOLE_BYTES = 2 << 20;
  private static final int MAX_SEARCH_LENGTH = 200;

  /** A process scans so many at a time, however many people search. */
  private static final Semaphore TURNS = new Semaphore(2, true);

  public AskRecords {
    if (limit < 1
        || limit > MAX_RECORDS
        || maxBytes < 0
        || maxBytes > (limit == 1 ? WHOLE_BYTES : PREVIEW_BYTES)) {
      throw Problem.invalid("The limit has to be from 1 to " + MAX_RECORDS + ".");
    }
    if (search.length() > MAX_SEARCH_LENGTH) {
      throw Problem.invalid("A search may have at most " + MAX_SEARCH_LENGTH + " characters.");
    }
  }

  @Override
  public Findings answer(Desk desk, Guest guest) {
    desk.require(guest, READ, TOPIC, topic);
    takeTurn();
    try {
      var allowance = new RecordScan.Allowance(desk.clock());
      Findings found = Findings.merge(List.of(), limit, isLatest);
      for (Position position : from) {
        Partition partition = desk.led(topic, position.partition());
        long offset =
            position.offset() < 0 && timestamp != null
                ? AskOffsetsAt.find(partition, timestamp)
                : position.offset();
        try {
          Findings own =
              partition
                  .log()
                  .read(
                      view ->
                          new RecordScan(this, position.partition(), allowance).run(view, offset));
          found = Findings.merge(List.of(found, own), limit, isLatest);
        } catch (IOException e) {
          PlainWords.throwIfError(partition.failure(e), null);
        }
      }
      return found;
    } finally {
      TURNS.release();
    }
  }

  private static void takeTurn() {
    try {
      if (TURNS.tryAcquire(2, SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Problem(
        THROTTLING_QUOTA_EXCEEDED,
        "The broker is busy with other searches. Try again in a moment.");
  }
}
