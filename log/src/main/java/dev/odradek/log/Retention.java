package dev.odradek.log;

import dev.odradek.log.segment.Segment;
import java.io.IOException;

/** Deletes a log's oldest segments once they are too old, too many, or below its start. */
public record Retention(PartitionLog log, CleanupPolicy policy) {
  /** A log that is busy with other upkeep is left for next time. */
  public void enforce() throws IOException {
    log.upkeep().runUnlessBusy(this::deleteDue);
  }

  private void deleteDue() throws IOException {
    LogView view = log.view();
    long nowMs = log.upkeep().context().clock().wallMs();
    long leftBytes = view.sizeBytes();
    int count = 0;
    for (; count < view.segments().size(); count++) {
      leftBytes -= view.segments().get(count).extent().sizeBytes();
      if (!isDue(view, count, leftBytes, nowMs)) {
        break;
      }
    }
    if (count > 0 && count == view.segments().size()) {
      Segment active = view.segments().get(count - 1);
      log.upkeep().roll(active);
      // A record that came meanwhile has not been judged.
      count -= active.extent().nextOffset() > view.endOffset() ? 1 : 0;
    }
    if (count > 0) {
      log.upkeep().deleteOldest(count);
    }
  }

  private boolean isDue(LogView view, int index, long bytesAfter, long nowMs) throws IOException {
    Segment segment = view.segments().get(index);
    long untilOffset = view.untilOffsetOf(index);
    if (untilOffset == segment.baseOffset() || untilOffset > view.highWatermark()) {
      return false;
    }
    return untilOffset <= view.startOffset()
        || (policy.retentionBytes() >= 0 && bytesAfter >= policy.retentionBytes())
        || (policy.retentionMs() >= 0
            && (segment.extent().sizeBytes() == 0
                || nowMs - segment.latestTimeMs() > policy.retentionMs()));
  }
}
