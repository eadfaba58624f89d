package dev.odradek.log.compaction;

import static java.util.stream.Collectors.toMap;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.LogSettings;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.Segment;
import dev.odradek.protocol.compression.Codec;
import dev.odradek.protocol.record.BatchRewrite;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The second reading: copies what survives into new segments, and swaps each in before it starts
 * the next. Going oldest first means that a crash never leaves a value without its tombstone.
 */
final class Sweep {
  /** Far above what a client's batch comes to in our codecs' usual settings. */
  private static final int MAX_GROWTH_BYTES = 32 << 20;

  private final PartitionLog log;
  private final CleanupPolicy policy;
  private final LogSettings settings;
  private final LogView view;
  private final Survey survey;
  private final long horizonMs;

  /** The last offsets of the batches that stay, even when they are empty. */
  private final Set<Long> landmarks = new HashSet<>();

  Sweep(Compaction compaction, LogView view, Survey survey, long horizonMs) {
    this.log = compaction.log();
    this.policy = compaction.policy();
    this.settings = compaction.settings();
    this.view = view;
    this.survey = survey;
    this.horizonMs = horizonMs;
    // A producer's last batch holds its sequence, and the last of all takes readers past a gap at
    // the end.
    log.producers().forEach(producer -> landmarks.add(producer.latest().lastOffset()));
    landmarks.add(view.untilOffsetOf(survey.parts().size() - 1) - 1);
  }

  void run() throws IOException {
    for (int index = 0; index < survey.parts().size(); ) {
      index = isBestLeftAlone(index) ? index + 1 : mergeFrom(index);
    }
  }

  private boolean isBestLeftAlone(int index) throws IOException {
    Survey.Part part = survey.parts().get(index);
    Segment segment = part.segment();
    return !hasWork(part)
        && (segment.extent().sizeBytes() > settings.segmentBytes() / 2
            || !canTake(segment, index + 1));
  }

  private boolean hasWork(Survey.Part part) {
    return part.hasEmptyBatch()
        || !survey.doomedAmong(part.firstRecord(), part.untilRecord()).isEmpty()
        || survey.hasNewTombstonesAmong(part.firstRecord(), part.untilRecord());
  }

  /** Returns the index of the first segment that it did not take. */
  private int mergeFrom(int first) throws IOException {
    var merged =
        new Segment(
            log.upkeep().context().files(),
            log.folder().workshop().path(),
            view.segments().get(first).baseOffset());
    int until = first;
    try {
      do {
        copy(survey.parts().get(until), merged);
        merged.inheritAge(view.segments().get(until++));
      } while (canTake(merged, until));
    } catch (IOException | RuntimeException e) {
      merged.close();
      throw e;
    }
    log.upkeep()
        .swapIn(merged, view.segments().subList(first, until), view.untilOffsetOf(until - 1));
    return until;
  }

  private boolean canTake(Segment merged, int index) throws IOException {
    if (index == survey.parts().size()) {
      return false;
    }
    Segment next = view.segments().get(index);
    // Retention goes by a segment's newest record, so merging without end would keep the oldest.
    boolean outlivesRetention =
        policy.retentionMs() >= 0
            && merged.extent().sizeBytes() > 0
            && next.latestTimeMs() - firstTimeMs(merged) > policy.retentionMs() / 2;
    return !outlivesRetention
        && merged.hasRoomFor(
            next.extent().sizeBytes(),
            next.extent().nextOffset() - 1,
            settings.segmentBytes(),
            settings.indexBytes());
  }

  /** Without timestamps, a merged segment's own time is that of its last part. */
  private long firstTimeMs(Segment merged) throws IOException {
    return merged.extent().firstTimestamp() >= 0
        ? merged.firstTimeMs()
        : view.segmentsFrom(merged.baseOffset()).get(0).firstTimeMs();
  }

  private void copy(Survey.Part part, Segment merged) throws IOException {
    int firstRecord = part.firstRecord();
    Map<Long, Abort> byMarkerOffset = abortsIn(part.segment());
    try (BatchCursor cursor = part.segment().scanFrom(part.segment().baseOffset())) {
      while (cursor.next()) {
        log.upkeep().checkTurn();
        int count = cursor.header().recordCount();
        BatchView survivor = survivorOf(cursor, firstRecord, count);
        if (survivor != null) {
          Abort abort =
              survivor.recordCount() == 0 ? null : byMarkerOffset.get(survivor.lastOffset());
          merged.append(survivor, abort, settings.indexIntervalBytes());
        }
        firstRecord += count;
      }
    }
  }

  private static Map<Long, Abort> abortsIn(Segment segment) throws IOException {
    List<Abort> aborts = new ArrayList<>();
    segment.collectAborts(0, Long.MAX_VALUE, aborts);
    return aborts.stream().collect(toMap(Abort::markerOffset, abort -> abort));
  }

  private @Nullable BatchView survivorOf(BatchCursor at, int firstRecord, int count)
      throws IOException {
    BitSet doomed = survey.doomedAmong(firstRecord, firstRecord + count);
    if (doomed.cardinality() == count) {
      return landmarks.contains(at.header().lastOffset())
          ? BatchRewrite.emptied(at.header())
          : null;
    }
    BatchView batch = at.load();
    boolean needsHorizon = survey.hasNewTombstonesAmong(firstRecord, firstRecord + count);
    if (doomed.isEmpty() && !needsHorizon) {
      return batch;
    }
    return new BatchRewrite(
            Codec.usual(batch.compression()),
            needsHorizon ? OptionalLong.of(horizonMs) : OptionalLong.empty(),
            (int) Math.min(Integer.MAX_VALUE, (long) batch.sizeBytes() + MAX_GROWTH_BYTES))
        .of(batch, index -> !doomed.get(index));
  }
}
