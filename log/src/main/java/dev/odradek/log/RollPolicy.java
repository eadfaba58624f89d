package dev.odradek.log;

import dev.odradek.log.segment.Extent;
import dev.odradek.log.segment.Segment;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.record.BatchView;
import java.util.concurrent.ThreadLocalRandom;

/** Decides when a log starts a new segment. It is touched only under the log's lock. */
final class RollPolicy {
  private final Clock clock;
  private long activeSinceMs;
  private double jitterShare;

  RollPolicy(Clock clock) {
    this.clock = clock;
    noteRoll();
  }

  void noteRoll() {
    activeSinceMs = clock.monotonicMs();
    jitterShare = ThreadLocalRandom.current().nextDouble();
  }

  /** For a segment whose records have no timestamps. A restart begins it again. */
  long activeForMs() {
    return clock.monotonicMs() - activeSinceMs;
  }

  boolean isDue(Segment active, BatchView batch, LogSettings settings) {
    Extent extent = active.extent();
    long ageMs =
        extent.firstTimestamp() < 0
            ? activeForMs()
            : batch.maxTimestamp() - extent.firstTimestamp();
    long jitterMs =
        (long) (jitterShare * Math.min(settings.segmentJitterMs(), settings.segmentMs()));
    return extent.sizeBytes() > 0
        && (ageMs > settings.segmentMs() - jitterMs
            || !active.hasRoomFor(
                batch.sizeBytes(),
                batch.lastOffset(),
                settings.segmentBytes(),
                settings.indexBytes()));
  }
}
