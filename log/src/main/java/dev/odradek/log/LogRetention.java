package dev.odradek.log;

import dev.odradek.log.segment.LogSegment;
import java.io.IOException;

/** Deletes a log's oldest segments once they are too old, too many, or below its start. */
public record LogRetention(PartitionLog log, CleanupPolicy policy) {
  /** A log that is busy with other upkeep is left for next time. */
  public void enforce() throws IOException {
    log.maintenance().runUnlessBusy(this::deleteEligibleSegments);
  }

  private void deleteEligibleSegments() throws IOException {
    LogView view = log.view();
    long nowMs = log.maintenance().resources().clock().wallMs();
    long remainingBytes = view.sizeBytes();
    int count = 0;
    for (; count < view.segments().size(); count++) {
      remainingBytes -= view.segments().get(count).bounds().sizeBytes();
      if (!isDeletable(view, count, remainingBytes, nowMs)) {
        break;
      }
    }
    if (count > 0 && count == view.segments().size()) {
      LogSegment active = view.segments().get(count - 1);
      log.maintenance().roll(active);
      // A record that came meanwhile has not been judged.
      count -= active.bounds().nextOffset() > view.logEndOffset() ? 1 : 0;
    }
    if (count > 0) {
      log.maintenance().deleteOldest(count);
    }
  }

  private boolean isDeletable(LogView view, int index, long bytesAfter, long nowMs)
      throws IOException {
    LogSegment segment = view.segments().get(index);
    long untilOffset = view.untilOffsetOf(index);
    if (untilOffset == segment.baseOffset() || untilOffset > view.highWatermark()) {
      return false;
    }
    return untilOffset <= view.logStartOffset()
        || (policy.retentionBytes() >= 0 && bytesAfter >= policy.retentionBytes())
        || (policy.retentionMs() >= 0
            && (segment.bounds().sizeBytes() == 0
                || nowMs - segment.latestTimeMs() > policy.retentionMs()));
  }
}
