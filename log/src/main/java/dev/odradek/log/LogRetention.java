package dev.odradek.log;

import dev.odradek.log.segment.LogSegment;
import java.io.IOException;

/**
 * Deletes a log's oldest segments once they are past {@code retention.ms} or {@code
 * retention.bytes}, or below the log start offset. It never deletes past the high watermark, but an
 * open transaction does not stop it.
 */
public record LogRetention(PartitionLog log, CleanupPolicy policy) {
  /** Does nothing if other maintenance is running on the log, since the next round comes soon. */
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
      // A record that was appended before the roll has not been checked, so its segment stays.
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
                || nowMs - log.maintenance().latestTimeMs(segment) > policy.retentionMs()));
  }
}
