package dev.odradek.server.desk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.log.LogView;
import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.server.desk.ShownRecord.Fate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pass over one partition, for as long as the question's allowance lasts. */
final class RecordScan {
  /** A larger record is listed, but not read. */
  private static final int MAX_RECORD_BYTES = 16 << 20;

  private static final int MAX_HEADERS = 32;
  private static final int HEADER_NAME_LENGTH = 200;

  /** What one question may cost. The answer says where to go on. */
  static final class Allowance {
    private final Clock clock;
    private final long endMs;
    private long leftBytes = 64 << 20;

    Allowance(Clock clock) {
      this.clock = clock;
      endMs = clock.monotonicMs() + 750;
    }

    private boolean isLeft() {
      return leftBytes > 0 && clock.monotonicMs() < endMs;
    }
  }

  private final AskRecords asked;
  private final String search;
  private final int partition;
  private final Allowance allowance;
  private final List<ShownRecord> found = new ArrayList<>();
  private final Map<Long, Long> transactionalProducerAt = new HashMap<>();
  private long nextOffset;
  private long scanned;
  private boolean skipsAhead;
  private boolean isCutShort;

  RecordScan(AskRecords asked, int partition, Allowance allowance) {
    this.asked = asked;
    this.partition = partition;
    this.allowance = allowance;
    search = asked.search().toLowerCase(Locale.ROOT);
  }

  Findings run(LogView view, long fromOffset) throws IOException {
    long end = view.highWatermark();
    // A live search looks at all that has come since its last turn.
    skipsAhead = asked.isLatest() && (search.isEmpty() || fromOffset < 0);
    // Twice as many, because every record may be followed by its transaction's marker.
    long earliest = Math.max(view.startOffset(), skipsAhead ? end - 2L * asked.limit() : 0);
    nextOffset = Math.min(Math.max(fromOffset, earliest), end);
    isCutShort = nextOffset < end && !allowance.isLeft();
    if (nextOffset < end && !isCutShort) {
      view.scan(nextOffset, at -> at.header().baseOffset() < end && visit(at));
    }
    nextOffset = isCutShort ? nextOffset : end;
    return new Findings(
        withFates(view),
        List.of(new Position(partition, nextOffset)),
        nextOffset < end ? List.of(partition) : List.of(),
        scanned);
  }

  private boolean visit(BatchCursor at) throws IOException {
    if (at.header().isControl()) {
      return true;
    }
    BatchView batch = at.load();
    try (var records = new RecordReader(batch)) {
      while (!isCutShort && records.next()) {
        if (records.offset() >= nextOffset) {
          look(records, batch);
          nextOffset = records.offset() + 1;
          scanned++;
          allowance.leftBytes -= records.sizeBytes();
          isCutShort = !allowance.isLeft() || (!skipsAhead && found.size() == asked.limit());
        }
      }
    }
    return !isCutShort;
  }

  private void look(RecordReader record, BatchView batch) {
    boolean isRead = record.sizeBytes() <= MAX_RECORD_BYTES;
    byte[] key = isRead ? record.key() : null;
    byte[] value = isRead ? record.value() : null;
    var headers = new Headers();
    if (isRead) {
      record.headers(headers::add);
    }
    if (search.isEmpty() || headers.hasMatch || matches(key) || matches(value)) {
      found.add(
          new ShownRecord(
              partition,
              record.offset(),
              record.timestamp(),
              record.sizeBytes(),
              Bytes.of(key, asked.maxBytes()),
              Bytes.of(value, asked.maxBytes()),
              headers.shown,
              !isRead || headers.count > MAX_HEADERS,
              null));
      if (batch.isTransactional()) {
        transactionalProducerAt.put(record.offset(), batch.producerId());
      }
    }
  }

  private final class Headers {
    final List<ShownRecord.Header> shown = new ArrayList<>();
    int count;
    boolean hasMatch;

    void add(String name, byte @Nullable [] value) {
      hasMatch |= matches(name.getBytes(UTF_8)) || matches(value);
      if (count++ < MAX_HEADERS) {
        shown.add(
            new ShownRecord.Header(
                name.substring(0, Math.min(name.length(), HEADER_NAME_LENGTH)),
                Bytes.of(value, asked.maxBytes() / 16)));
      }
    }
  }

  private boolean matches(byte @Nullable [] bytes) {
    return bytes != null
        && !search.isEmpty()
        && new String(bytes, UTF_8).toLowerCase(Locale.ROOT).contains(search);
  }

  private List<ShownRecord> withFates(LogView view) throws IOException {
    List<Abort> aborts =
        transactionalProducerAt.isEmpty()
            ? List.of()
            : view.abortsBetween(found.get(0).offset(), nextOffset);
    return found.stream()
        .map(
            record -> {
              Long producer = transactionalProducerAt.get(record.offset());
              if (producer == null) {
                return record;
              }
              boolean isAborted =
                  aborts.stream()
                      .anyMatch(
                          abort ->
                              abort.producerId() == producer
                                  && abort.firstOffset() <= record.offset()
                                  && record.offset() < abort.markerOffset());
              return record.with(
                  isAborted
                      ? Fate.ABORTED
                      : record.offset() < view.stableOffset() ? Fate.COMMITTED : Fate.UNDECIDED);
            })
        .toList();
  }
}
