package dev.odradek.log.compaction;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.LogSettings;
import dev.odradek.log.LogView;
import dev.odradek.log.Marks;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.Upkeep;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Workshop;
import java.io.IOException;
import java.util.List;

/**
 * Decides whether a log is worth compacting and how far, and then does it.
 *
 * @param heldByAllOffset tombstones from here on stay, as a replica that missed one would keep its
 *     key
 */
public record Compaction(
    PartitionLog log, CleanupPolicy policy, LogSettings settings, long heldByAllOffset) {
  /** A log that is busy with other upkeep is left for next time. */
  public void runIfDue() throws IOException {
    log.upkeep().runUnlessBusy(this::run);
  }

  private void run() throws IOException {
    Upkeep upkeep = log.upkeep();
    long nowMs = upkeep.context().clock().wallMs();
    Segment active = log.view().active();
    if (active != null
        && canBeOverdue(active)
        && upkeep.ageOfActiveMs(active) > policy.maxLagMs()) {
      upkeep.roll(active);
    }
    LogView view = log.view();
    List<Segment> segments = cleanable(view, nowMs);
    if (!isDue(segments, nowMs)) {
      return;
    }
    upkeep.settle();
    if (!segments.stream().allMatch(Segment::isSummarized)) {
      // A power cut could take the newer value once the older is gone.
      throw new IOException("its closed segments cannot be synced");
    }
    Workshop workshop = log.folder().workshop();
    try {
      workshop.open();
      Survey survey = Survey.of(log, view, segments, nowMs, heldByAllOffset);
      long untilOffset = view.untilOffsetOf(survey.parts().size() - 1);
      upkeep.mark(marks -> marks.withGapsUntil(untilOffset));
      long horizonMs = nowMs + Math.min(policy.tombstoneRetentionMs(), Marks.NEVER - nowMs);
      new Sweep(this, view, survey, horizonMs).run();
      long dueMs =
          Math.min(survey.earliestHorizonMs(), survey.needsAnotherPass() ? horizonMs : Marks.NEVER);
      upkeep.mark(marks -> marks.cleanedUntil(untilOffset, dueMs));
    } finally {
      workshop.discard();
    }
  }

  /** From the first segment, so that a tombstone never goes while its key has an older value. */
  private List<Segment> cleanable(LogView view, long nowMs) throws IOException {
    List<Segment> closed = view.closedSegments();
    for (int i = 0; i < closed.size(); i++) {
      Segment segment = closed.get(i);
      boolean isTooYoung =
          policy.minLagMs() > 0
              && isDirty(segment)
              && nowMs - segment.latestTimeMs() < policy.minLagMs();
      if (isTooYoung || view.untilOffsetOf(i) > view.stableOffset()) {
        return closed.subList(0, i);
      }
    }
    return closed;
  }

  private boolean isDue(List<Segment> segments, long nowMs) throws IOException {
    long dirtyBytes = 0;
    long totalBytes = 0;
    for (Segment segment : segments) {
      if (canBeOverdue(segment) && nowMs - segment.firstTimeMs() > policy.maxLagMs()) {
        return true;
      }
      totalBytes += segment.extent().sizeBytes();
      dirtyBytes += isDirty(segment) ? segment.extent().sizeBytes() : 0;
    }
    Marks marks = log.upkeep().marks();
    boolean wasCutShort = marks.gapsUntil() > marks.cleanUntil();
    return (dirtyBytes > 0
            && (wasCutShort || dirtyBytes >= policy.minDirtyRatio() * (double) totalBytes))
        || (!segments.isEmpty()
            && nowMs >= marks.tombstonesDueMs()
            && heldByAllOffset >= marks.cleanUntil());
  }

  private boolean isDirty(Segment segment) {
    return segment.extent().sizeBytes() > 0
        && segment.extent().nextOffset() > log.upkeep().marks().cleanUntil();
  }

  private boolean canBeOverdue(Segment segment) {
    return policy.maxLagMs() < Long.MAX_VALUE && isDirty(segment);
  }
}
