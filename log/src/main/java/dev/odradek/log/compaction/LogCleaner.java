package dev.odradek.log.compaction;

import dev.odradek.log.CleanupPolicy;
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
 * Decides whether a log is worth compacting and how far, and then does it.
 *
 * @param heldByAllOffset tombstones from here on stay, as a replica that missed one would keep its
 *     key
 */
public record LogCleaner(
    PartitionLog log, CleanupPolicy policy, LogConfig config, long heldByAllOffset) {
  /** A log that is busy with other upkeep is left for next time. */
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
      // A power cut could take the newer value once the older is gone.
      throw new IOException("its closed segments cannot be synced");
    }
    CleanerStagingDir stagingDir = log.dir().stagingDir();
    try {
      stagingDir.create();
      CleanerScan scan = CleanerScan.of(log, view, segments, nowMs, heldByAllOffset);
      long untilOffset = view.untilOffsetOf(scan.scannedSegments().size() - 1);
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

  /** From the first segment, so that a tombstone never goes while its key has an older value. */
  private List<LogSegment> cleanableSegments(LogView view, long nowMs) throws IOException {
    List<LogSegment> closed = view.closedSegments();
    for (int i = 0; i < closed.size(); i++) {
      LogSegment segment = closed.get(i);
      boolean isTooYoung =
          policy.minCompactionLagMs() > 0
              && isDirty(segment)
              && nowMs - segment.latestTimeMs() < policy.minCompactionLagMs();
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
          && nowMs - segment.firstTimeMs() > policy.maxCompactionLagMs()) {
        return true;
      }
      totalBytes += segment.bounds().sizeBytes();
      dirtyBytes += isDirty(segment) ? segment.bounds().sizeBytes() : 0;
    }
    LogMarks marks = log.maintenance().marks();
    boolean wasInterrupted = marks.gapsUntilOffset() > marks.firstDirtyOffset();
    return (dirtyBytes > 0
            && (wasInterrupted
                || dirtyBytes >= policy.minCleanableDirtyRatio() * (double) totalBytes))
        || (!segments.isEmpty()
            && nowMs >= marks.nextDeleteHorizonMs()
            && heldByAllOffset >= marks.firstDirtyOffset());
  }

  private boolean isDirty(LogSegment segment) {
    return segment.bounds().sizeBytes() > 0
        && segment.bounds().nextOffset() > log.maintenance().marks().firstDirtyOffset();
  }

  private boolean isSubjectToMaxLag(LogSegment segment) {
    return policy.maxCompactionLagMs() < Long.MAX_VALUE && isDirty(segment);
  }
}
