package dev.odradek.server.console.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.log.LogView;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.server.console.query.RecordDetail.TransactionOutcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Scans one partition for a {@link RecordsQuery}, until it has enough records, reaches the high
 * watermark or exhausts the query's budget.
 */
final class RecordScan {
  /** A larger record is listed without its key, value and headers. */
  private static final int MAX_RECORD_BYTES = 16 << 20;

  private static final int MAX_HEADERS = 32;
  private static final int MAX_HEADER_NAME_LENGTH = 200;

  /**
   * The time and the bytes that one query may spend on all of its partitions. When they run out,
   * the result tells the client where to continue.
   */
  static final class ScanBudget {
    private final Clock clock;
    private final long deadlineMs;
    private long remainingBytes = 64 << 20;

    ScanBudget(Clock clock) {
      this.clock = clock;
      deadlineMs = clock.monotonicMs() + 750;
    }

    private boolean hasRemaining() {
      return remainingBytes > 0 && clock.monotonicMs() < deadlineMs;
    }
  }

  private final RecordsQuery query;
  private final String search;
  private final int partition;
  private final ScanBudget budget;
  private final List<RecordDetail> found = new ArrayList<>();
  private final Map<Long, Long> producerIdByOffset = new HashMap<>();
  private long nextOffset;
  private long scannedRecords;
  private boolean skipsToTail;
  private boolean hasStoppedEarly;

  RecordScan(RecordsQuery query, int partition, ScanBudget budget) {
    this.query = query;
    this.partition = partition;
    this.budget = budget;
    search = query.search().toLowerCase(Locale.ROOT);
  }

  RecordSearchResult run(LogView view, long fromOffset) throws IOException {
    long highWatermark = view.highWatermark();
    // A live search continues from its cursor, so that it misses no record between two polls.
    skipsToTail = query.isLatest() && (search.isEmpty() || fromOffset < 0);
    // Go back twice the limit, because every record may be followed by a transaction marker.
    long earliest =
        Math.max(view.logStartOffset(), skipsToTail ? highWatermark - 2L * query.limit() : 0);
    nextOffset = Math.min(Math.max(fromOffset, earliest), highWatermark);
    hasStoppedEarly = nextOffset < highWatermark && !budget.hasRemaining();
    if (nextOffset < highWatermark && !hasStoppedEarly) {
      view.scan(
          nextOffset, cursor -> cursor.header().baseOffset() < highWatermark && scanBatch(cursor));
    }
    nextOffset = hasStoppedEarly ? nextOffset : highWatermark;
    return new RecordSearchResult(
        withTransactionOutcomes(view),
        List.of(new PartitionOffset(partition, nextOffset)),
        nextOffset < highWatermark ? List.of(partition) : List.of(),
        scannedRecords);
  }

  private boolean scanBatch(BatchCursor cursor) throws IOException {
    if (cursor.header().isControl()) {
      return true;
    }
    BatchView batch = cursor.load();
    try (var records = new RecordReader(batch)) {
      while (!hasStoppedEarly && records.next()) {
        if (records.offset() >= nextOffset) {
          collectIfMatching(records, batch);
          nextOffset = records.offset() + 1;
          scannedRecords++;
          budget.remainingBytes -= records.sizeBytes();
          hasStoppedEarly =
              !budget.hasRemaining() || (!skipsToTail && found.size() == query.limit());
        }
      }
    }
    return !hasStoppedEarly;
  }

  private void collectIfMatching(RecordReader record, BatchView batch) {
    boolean isRead = record.sizeBytes() <= MAX_RECORD_BYTES;
    byte[] key = isRead ? record.key() : null;
    byte[] value = isRead ? record.value() : null;
    var headers = new HeaderCollector();
    if (isRead) {
      record.headers(headers::add);
    }
    if (search.isEmpty() || headers.hasMatch || matches(key) || matches(value)) {
      found.add(
          new RecordDetail(
              partition,
              record.offset(),
              record.timestamp(),
              record.sizeBytes(),
              RecordBytes.of(key, query.maxBytes()),
              RecordBytes.of(value, query.maxBytes()),
              headers.shown,
              !isRead || headers.count > MAX_HEADERS,
              null));
      if (batch.isTransactional()) {
        producerIdByOffset.put(record.offset(), batch.producerId());
      }
    }
  }

  private final class HeaderCollector {
    final List<RecordDetail.Header> shown = new ArrayList<>();
    int count;
    boolean hasMatch;

    void add(String name, byte @Nullable [] value) {
      hasMatch |= matches(name.getBytes(UTF_8)) || matches(value);
      if (count++ < MAX_HEADERS) {
        shown.add(
            new RecordDetail.Header(
                name.substring(0, Math.min(name.length(), MAX_HEADER_NAME_LENGTH)),
                RecordBytes.of(value, query.maxBytes() / 16)));
      }
    }
  }

  private boolean matches(byte @Nullable [] bytes) {
    return bytes != null
        && !search.isEmpty()
        && new String(bytes, UTF_8).toLowerCase(Locale.ROOT).contains(search);
  }

  private List<RecordDetail> withTransactionOutcomes(LogView view) throws IOException {
    List<AbortedTxn> abortedTxns =
        producerIdByOffset.isEmpty()
            ? List.of()
            : view.abortedTxnsBetween(found.get(0).offset(), nextOffset);
    return found.stream()
        .map(
            record -> {
              Long producerId = producerIdByOffset.get(record.offset());
              if (producerId == null) {
                return record;
              }
              boolean isAborted =
                  abortedTxns.stream()
                      .anyMatch(
                          abortedTxn ->
                              abortedTxn.producerId() == producerId
                                  && abortedTxn.firstOffset() <= record.offset()
                                  && record.offset() < abortedTxn.markerOffset());
              return record.withOutcome(
                  isAborted
                      ? TransactionOutcome.ABORTED
                      : record.offset() < view.lastStableOffset()
                          ? TransactionOutcome.COMMITTED
                          : TransactionOutcome.UNDECIDED);
            })
        .toList();
  }
}
