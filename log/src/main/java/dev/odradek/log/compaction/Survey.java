package dev.odradek.log.compaction;

import dev.odradek.log.LogView;
import dev.odradek.log.Marks;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Workshop;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;

/**
 * The first reading: which records are to go. They are numbered in the order of the log, so a huge
 * gap between offsets costs nothing, and the answer is a bit for each.
 */
final class Survey {
  /** Past this many records, further dirty segments wait for the next pass. */
  private static final int ENOUGH_RECORDS = 1 << 28;

  /** A segment, and the numbers of its records. */
  record Part(Segment segment, int firstRecord, int untilRecord, boolean hasEmptyBatch) {}

  private final List<Part> parts = new ArrayList<>();
  private final BitSet doomed = new BitSet();

  /** Tombstones and spent markers that have yet to be given a time to go. */
  private final BitSet newTombstones = new BitSet();

  private final BitSet transactional = new BitSet();
  private final TransactionTrail trail;
  private final long nowMs;
  private final long heldByAllOffset;
  private long earliestHorizonMs = Marks.NEVER;
  private int records;

  private Survey(LogView view, long nowMs, long heldByAllOffset) {
    trail = new TransactionTrail(view);
    this.heldByAllOffset = heldByAllOffset;
    this.nowMs = nowMs;
  }

  /** It may cover fewer than all of the segments, but at least one that is dirty. */
  static Survey of(
      PartitionLog log, LogView view, List<Segment> segments, long nowMs, long heldByAllOffset)
      throws IOException {
    var survey = new Survey(view, nowMs, heldByAllOffset);
    Workshop workshop = log.folder().workshop();
    try (var keys = new KeySightings(workshop.disk(), workshop.path().resolve("keys"))) {
      for (Segment segment : segments) {
        survey.read(log, segment, keys);
        if (survey.records > ENOUGH_RECORDS
            && segment.extent().nextOffset() > log.upkeep().marks().cleanUntil()) {
          break;
        }
      }
      keys.markSuperseded(survey.doomed, log.upkeep()::checkTurn);
    }
    survey.newTombstones.andNot(survey.doomed);
    return survey;
  }

  private void read(PartitionLog log, Segment segment, KeySightings keys) throws IOException {
    int firstRecord = records;
    boolean hasEmptyBatch = false;
    trail.enter(segment);
    try (BatchCursor cursor = segment.scanFrom(segment.baseOffset())) {
      while (cursor.next()) {
        log.upkeep().checkTurn();
        BatchView batch = cursor.load();
        hasEmptyBatch |= batch.recordCount() == 0;
        int untilRecord = Math.addExact(records, batch.recordCount());
        if (batch.isControl()) {
          if (trail.passMarker(batch) && batch.recordCount() > 0) {
            noteTombstone(batch.deleteHorizonMs(), batch.lastOffset());
          }
        } else {
          transactional.set(records, untilRecord, batch.isTransactional());
          if (trail.passBatch(batch)) {
            doomed.set(records, untilRecord);
          } else {
            read(batch, keys);
          }
        }
        records = untilRecord;
      }
    }
    parts.add(new Part(segment, firstRecord, records, hasEmptyBatch));
  }

  private void read(BatchView batch, KeySightings keys) throws IOException {
    OptionalLong horizonMs = batch.deleteHorizonMs();
    try (var reader = new RecordReader(batch)) {
      for (; reader.next(); records++) {
        if (!reader.hasKey()) {
          doomed.set(
              records); // It is from before the topic was compacted, and would stay for ever.
          continue;
        }
        keys.add(reader, records);
        if (reader.isTombstone()) {
          noteTombstone(horizonMs, reader.offset());
        }
      }
    }
  }

  private void noteTombstone(OptionalLong horizonMs, long offset) {
    if (horizonMs.isEmpty()) {
      newTombstones.set(records);
    } else if (horizonMs.getAsLong() <= nowMs && offset < heldByAllOffset) {
      doomed.set(records);
    } else {
      earliestHorizonMs = Math.min(earliestHorizonMs, horizonMs.getAsLong());
    }
  }

  List<Part> parts() {
    return parts;
  }

  /** Counted from {@code firstRecord}. */
  BitSet doomedAmong(int firstRecord, int untilRecord) {
    return doomed.get(firstRecord, untilRecord);
  }

  boolean hasNewTombstonesAmong(int firstRecord, int untilRecord) {
    return !newTombstones.get(firstRecord, untilRecord).isEmpty();
  }

  /** A later pass removes the new tombstones, and finds the markers that this one leaves spent. */
  boolean needsAnotherPass() {
    return !newTombstones.isEmpty() || transactional.intersects(doomed);
  }

  long earliestHorizonMs() {
    return earliestHorizonMs;
  }
}
