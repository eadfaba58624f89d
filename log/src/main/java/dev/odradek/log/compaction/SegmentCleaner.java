package dev.odradek.log.compaction;

import static java.util.stream.Collectors.toMap;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.IoThrottle;
import dev.odradek.log.LogConfig;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.BatchCursor;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.protocol.compression.CompressionCodec;
import dev.odradek.protocol.record.BatchRewriter;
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
 * The cleaner's second step: copies the records that {@link CleanerScan} kept into new segments,
 * merging small ones, and swaps each in before it starts the next. So a pass needs disk space for
 * only one segment.
 *
 * <p>It works from the oldest segment to the newest. A crash part-way therefore never leaves an old
 * value whose tombstone has been removed. Batches keep their offsets, leader epoch and producer
 * fields, even when they lose records.
 */
final class SegmentCleaner {
  /**
   * Bounds how much a batch may grow when it is recompressed at the codec's default level. No
   * realistic batch comes near it.
   */
  private static final int MAX_GROWTH_BYTES = 32 << 20;

  private final PartitionLog log;
  private final CleanupPolicy policy;
  private final LogConfig config;
  private final IoThrottle throttle;
  private final LogView view;
  private final CleanerScan scan;
  private final long deleteHorizonMs;

  /**
   * The last offsets of the batches whose header is kept even if all of their records are removed.
   */
  private final Set<Long> retainedBatchOffsets = new HashSet<>();

  SegmentCleaner(LogCleaner cleaner, LogView view, CleanerScan scan, long deleteHorizonMs) {
    this.log = cleaner.log();
    this.policy = cleaner.policy();
    this.config = cleaner.config();
    this.throttle = cleaner.throttle();
    this.view = view;
    this.scan = scan;
    this.deleteHorizonMs = deleteHorizonMs;
    // A producer's last batch carries its sequence number, which a new replica needs. The last
    // batch of the cleaned range lets consumers advance past a gap at its end.
    log.producers()
        .forEach(producer -> retainedBatchOffsets.add(producer.lastBatch().lastOffset()));
    retainedBatchOffsets.add(view.untilOffsetOf(scan.scannedSegments().size() - 1) - 1);
  }

  void run() throws IOException {
    for (int index = 0; index < scan.scannedSegments().size(); ) {
      index = canSkip(index) ? index + 1 : mergeFrom(index);
    }
  }

  /** Returns true if the segment loses nothing, and is not a small one that can be merged. */
  private boolean canSkip(int index) throws IOException {
    CleanerScan.ScannedSegment scanned = scan.scannedSegments().get(index);
    LogSegment segment = scanned.segment();
    return !needsRewrite(scanned)
        && (segment.bounds().sizeBytes() > config.segmentBytes() / 2
            || !canMerge(segment, index + 1));
  }

  private boolean needsRewrite(CleanerScan.ScannedSegment scanned) {
    return scanned.hasEmptyBatch()
        || !scan.removableAmong(scanned.firstRecord(), scanned.untilRecord()).isEmpty()
        || scan.hasNewTombstonesAmong(scanned.firstRecord(), scanned.untilRecord());
  }

  /**
   * Cleans consecutive segments into one, swaps it in, and returns the index of the next segment.
   */
  private int mergeFrom(int first) throws IOException {
    var merged =
        new LogSegment(
            log.maintenance().resources().files(),
            log.dir().stagingDir().path(),
            view.segments().get(first).baseOffset());
    int until = first;
    try {
      do {
        copy(scan.scannedSegments().get(until), merged);
        merged.inheritModifiedTime(view.segments().get(until++));
      } while (canMerge(merged, until));
    } catch (IOException | RuntimeException e) {
      merged.close();
      throw e;
    }
    log.maintenance()
        .swapIn(merged, view.segments().subList(first, until), view.untilOffsetOf(until - 1));
    return until;
  }

  private boolean canMerge(LogSegment merged, int index) throws IOException {
    if (index == scan.scannedSegments().size()) {
      return false;
    }
    LogSegment next = view.segments().get(index);
    // Retention goes by a segment's newest record, so merging without limit would keep old records
    // forever.
    boolean outlivesRetention =
        policy.retentionMs() >= 0
            && merged.bounds().sizeBytes() > 0
            && log.maintenance().latestTimeMs(next) - firstTimeMs(merged)
                > policy.retentionMs() / 2;
    return !outlivesRetention
        && merged.hasRoomFor(
            next.bounds().sizeBytes(),
            next.bounds().nextOffset() - 1,
            config.segmentBytes(),
            config.indexBytes());
  }

  /**
   * Returns the time of the merged segment's first record. Without timestamps, its own file has the
   * time of its last source segment, so the first source is asked.
   */
  private long firstTimeMs(LogSegment merged) throws IOException {
    return log.maintenance()
        .firstTimeMs(
            merged.bounds().firstTimestamp() >= 0
                ? merged
                : view.segmentsFrom(merged.baseOffset()).get(0));
  }

  private void copy(CleanerScan.ScannedSegment scanned, LogSegment merged) throws IOException {
    int firstRecord = scanned.firstRecord();
    Map<Long, AbortedTxn> byMarkerOffset = abortedTxnsIn(scanned.segment());
    try (BatchCursor cursor = scanned.segment().scanFrom(scanned.segment().baseOffset())) {
      while (cursor.next()) {
        log.maintenance().awaitThrottle(throttle, cursor.header().sizeBytes());
        int count = cursor.header().recordCount();
        BatchView cleaned = cleanBatch(cursor, firstRecord, count);
        if (cleaned != null) {
          AbortedTxn abortedTxn =
              cleaned.recordCount() == 0 ? null : byMarkerOffset.get(cleaned.lastOffset());
          merged.append(cleaned, abortedTxn, config.indexIntervalBytes());
          log.maintenance().awaitThrottle(throttle, cleaned.sizeBytes());
        }
        firstRecord += count;
      }
    }
  }

  private static Map<Long, AbortedTxn> abortedTxnsIn(LogSegment segment) throws IOException {
    List<AbortedTxn> abortedTxns = new ArrayList<>();
    segment.collectAbortedTxns(0, Long.MAX_VALUE, abortedTxns);
    return abortedTxns.stream().collect(toMap(AbortedTxn::markerOffset, abortedTxn -> abortedTxn));
  }

  /** Returns what is left of the current batch, or null if not even its header is needed. */
  private @Nullable BatchView cleanBatch(BatchCursor cursor, int firstRecord, int count)
      throws IOException {
    BitSet removable = scan.removableAmong(firstRecord, firstRecord + count);
    if (removable.cardinality() == count) {
      return retainedBatchOffsets.contains(cursor.header().lastOffset())
          ? BatchRewriter.emptied(cursor.header())
          : null;
    }
    BatchView batch = cursor.load();
    boolean needsHorizon = scan.hasNewTombstonesAmong(firstRecord, firstRecord + count);
    if (removable.isEmpty() && !needsHorizon) {
      return batch;
    }
    return new BatchRewriter(
            CompressionCodec.withDefaultLevel(batch.compression()),
            needsHorizon ? OptionalLong.of(deleteHorizonMs) : OptionalLong.empty(),
            (int) Math.min(Integer.MAX_VALUE, (long) batch.sizeBytes() + MAX_GROWTH_BYTES))
        .rewrite(batch, index -> !removable.get(index));
  }
}
