package dev.odradek.log.compaction;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.IoThrottle;
import dev.odradek.log.LogConfig;
import dev.odradek.log.LogMaintenance;
import dev.odradek.log.LogMarks;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.CleanerStagingDir;
import dev.odradek.log.segment.LogSegment;
import java.io.IOException;
import java.util.List;

/**
 * The log cleaner: one pass of compaction over one log. It keeps the latest record of each key, at
 * its original offset.
 *
 * <p>A pass covers the closed segments from the start of the log up to the last stable offset, or
 * to the first one that is younger than {@code min.compaction.lag.ms}. It runs if {@code
 * min.cleanable.dirty.ratio} is reached, a record is older than {@code max.compaction.lag.ms}, a
 * tombstone is due, or the last pass was interrupted. It has two steps:
 *
 * <ol>
 *   <li>{@link CleanerScan} reads the segments and sets a bit for each record that can be removed.
 *       Kafka builds an offset map of bounded size here. This cleaner spills key digests to disk,
 *       so one pass handles any number of keys.
 *   <li>{@link SegmentCleaner} copies the other records into new segments, and swaps each in
 *       atomically.
 * </ol>
 *
 * <p>A tombstone is removed in two passes (KIP-534). The first writes a delete horizon, {@code
 * delete.retention.ms} ahead, into its batch, which gives consumers time to see the deletion. A
 * pass after the horizon removes it. A transaction marker is treated the same way once no batch of
 * its transaction is left.
 *
 * <p>Time alone does not protect a replica. One that is offline for longer than the horizon would
 * never fetch the tombstone, and would serve the deleted key again when it became the leader. If it
 * missed a marker, it would see a transaction that never ends. So tombstones and markers are
 * removed only below {@code heldByAllOffset}.
 *
 * @param heldByAllOffset the offset below which every assigned replica has every record. It is 0
 *     while any replica is out of the ISR
 */
public record LogCleaner(
    PartitionLog log,
    CleanupPolicy policy,
    LogConfig config,
    long heldByAllOffset,
    IoThrottle throttle) {
  public LogCleaner(
      PartitionLog log, CleanupPolicy policy, LogConfig config, long heldByAllOffset) {
    this(log, policy, config, heldByAllOffset, IoThrottle.NONE);
  }

  /**
   * Does nothing if other maintenance is running on the log, since {@code LogTaskScheduler} calls
   * again after {@code log.cleaner.backoff.ms}.
   */
  public void cleanIfNeeded() throws IOException {
    log.maintenance().runUnlessBusy(this::clean);
  }

  private void clean() throws IOException {
    LogMaintenance maintenance = log.maintenance();
    long nowMs = maintenance.resources().clock().wallMs();
    LogSegment active = log.view().activeSegment();
    if (active != null
        && isSubjectToMaxLag(active)
        && maintenance.activeSegmentAgeMs(active) > policy.maxCompactionLagMs()) {
      maintenance.roll(active);
    }
    LogView view = log.view();
    List<LogSegment> segments = cleanableSegments(view, nowMs);
    if (!needsCleaning(segments, nowMs)) {
      return;
    }
    maintenance.checkpointClosedSegments();
    if (!segments.stream().allMatch(LogSegment::isSummarized)) {
      // A value may be removed only if the one that supersedes it is on disk, or a power loss could
      // leave neither.
      throw new IOException("its closed segments cannot be synced");
    }
    CleanerStagingDir stagingDir = log.dir().stagingDir();
    try {
      stagingDir.create();
      CleanerScan scan = CleanerScan.of(this, view, segments, nowMs);
      long untilOffset = view.untilOffsetOf(scan.scannedSegments().size() - 1);
      // The first swap can leave a gap between segments, and recovery has to expect that. While
      // this offset is above the first dirty offset, it also shows that a pass is unfinished.
      maintenance.updateMarks(marks -> marks.withGapsUntil(untilOffset));
      long deleteHorizonMs = nowMs + Math.min(policy.deleteRetentionMs(), LogMarks.NEVER - nowMs);
      new SegmentCleaner(this, view, scan, deleteHorizonMs).run();
      long nextDeleteHorizonMs =
          Math.min(
              scan.earliestDeleteHorizonMs(),
              scan.needsAnotherPass() ? deleteHorizonMs : LogMarks.NEVER);
      maintenance.updateMarks(marks -> marks.cleanedUntil(untilOffset, nextDeleteHorizonMs));
    } finally {
      stagingDir.discard();
    }
  }

  /**
   * Returns the segments that this pass may clean. They always begin with the log's first, so that
   * a tombstone is never removed while an older value of its key remains.
   */
  private List<LogSegment> cleanableSegments(LogView view, long nowMs) throws IOException {
    List<LogSegment> closed = view.closedSegments();
    for (int i = 0; i < closed.size(); i++) {
      LogSegment segment = closed.get(i);
      boolean isTooYoung =
          policy.minCompactionLagMs() > 0
              && isDirty(segment)
              && nowMs - log.maintenance().latestTimeMs(segment) < policy.minCompactionLagMs();
      if (isTooYoung || view.untilOffsetOf(i) > view.lastStableOffset()) {
        return closed.subList(0, i);
      }
    }
    return closed;
  }

  private boolean needsCleaning(List<LogSegment> segments, long nowMs) throws IOException {
    long dirtyBytes = 0;
    long totalBytes = 0;
    for (LogSegment segment : segments) {
      if (isSubjectToMaxLag(segment)
          && nowMs - log.maintenance().firstTimeMs(segment) > policy.maxCompactionLagMs()) {
        return true;
      }
      totalBytes += segment.bounds().sizeBytes();
      dirtyBytes += isDirty(segment) ? segment.bounds().sizeBytes() : 0;
    }
    LogMarks marks = log.maintenance().marks();
    boolean wasInterrupted = marks.gapsUntilOffset() > marks.firstDirtyOffset();
    boolean isDirtyEnough = dirtyBytes >= policy.minCleanableDirtyRatio() * (double) totalBytes;
    // While a replica lags, a pass could remove no tombstone, and would be due again at every
    // check.
    boolean hasRemovableTombstones =
        !segments.isEmpty()
            && nowMs >= marks.nextDeleteHorizonMs()
            && heldByAllOffset >= marks.firstDirtyOffset();
    return (dirtyBytes > 0 && (wasInterrupted || isDirtyEnough)) || hasRemovableTombstones;
  }

  /** Returns true if the segment has records that no completed pass has covered. */
  private boolean isDirty(LogSegment segment) {
    return segment.bounds().sizeBytes() > 0
        && segment.bounds().nextOffset() > log.maintenance().marks().firstDirtyOffset();
  }

  private boolean isSubjectToMaxLag(LogSegment segment) {
    return policy.maxCompactionLagMs() < Long.MAX_VALUE && isDirty(segment);
  }
}
