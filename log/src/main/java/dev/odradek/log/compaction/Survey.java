package dev.odradek.log.compaction;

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

  /** Tombstones that have yet to be given a time to go. */
  private final BitSet newTombstones = new BitSet();

  private final long nowMs;
  private final long heldByAllOffset;
  private long earliestHorizonMs = Marks.NEVER;
  private int records;

  private Survey(long nowMs, long heldByAllOffset) {
    this.heldByAllOffset = heldByAllOffset;
    this.nowMs = nowMs;
  }

  /** It may cover fewer than all of the segments, but at least one that is dirty. */
  static Survey of(PartitionLog log, List<Segment> segments, long nowMs, long heldByAllOffset)
      throws IOException {
    var survey = new Survey(nowMs, heldByAllOffset);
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
    try (BatchCursor cursor = segment.scanFrom(segment.baseOffset())) {
      while (cursor.next()) {
        log.upkeep().checkTurn();
        BatchView batch = cursor.load();
        hasEmptyBatch |= batch.recordCount() == 0;
        read(batch, keys);
      }
    }
    parts.add(new Part(segment, firstRecord, records, hasEmptyBatch));
  }

  private void read(BatchView batch, KeySightings keys) throws IOException {
    OptionalLong horizonMs = batch.deleteHorizonMs();
    try (var reader = new RecordReader(batch)) {
      for (; reader.next(); records = Math.incrementExact(records)) {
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

  boolean hasNewTombstones() {
    return !newTombstones.isEmpty();
  }

  long earliestHorizonMs() {
    return earliestHorizonMs;
  }
}
