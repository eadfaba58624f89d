package dev.odradek.log;

import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentBounds;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.record.BatchView;
import java.util.concurrent.ThreadLocalRandom;

/** Decides when a log starts a new segment. It is touched only under the log's lock. */
final class RollPolicy {
  private final Clock clock;
  private long activeSinceMs;
  private double jitterFraction;

  RollPolicy(Clock clock) {
    this.clock = clock;
    onRoll();
  }

  void onRoll() {
    activeSinceMs = clock.monotonicMs();
    jitterFraction = ThreadLocalRandom.current().nextDouble();
  }

  /** For a segment whose records have no timestamps. A restart begins it again. */
  long activeForMs() {
    return clock.monotonicMs() - activeSinceMs;
  }

  boolean shouldRoll(LogSegment active, BatchView batch, LogConfig config) {
    SegmentBounds bounds = active.bounds();
    long ageMs =
        bounds.firstTimestamp() < 0
            ? activeForMs()
            : batch.maxTimestamp() - bounds.firstTimestamp();
    long jitterMs =
        (long) (jitterFraction * Math.min(config.segmentJitterMs(), config.segmentMs()));
    return bounds.sizeBytes() > 0
        && (ageMs > config.segmentMs() - jitterMs
            || !active.hasRoomFor(
                batch.sizeBytes(), batch.lastOffset(), config.segmentBytes(), config.indexBytes()));
  }
}
