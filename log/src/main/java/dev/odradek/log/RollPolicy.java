package dev.odradek.log;

import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentBounds;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.record.BatchView;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides when a log rolls a new segment: by age, by size, or because an index is full. It is used
 * only under the append lock.
 */
final class RollPolicy {
  private final Clock clock;
  private final RecordTimes times;
  private long activeSinceMs;
  private double jitterFraction;

  RollPolicy(LogResources resources) {
    clock = resources.clock();
    times = resources.recordTimes();
    onRoll();
  }

  void onRoll() {
    activeSinceMs = clock.monotonicMs();
    jitterFraction = ThreadLocalRandom.current().nextDouble();
  }

  /**
   * Returns the time since the last roll or restart, which is the age of a segment whose records
   * have no timestamps.
   */
  long activeForMs() {
    return clock.monotonicMs() - activeSinceMs;
  }

  boolean shouldRoll(PartitionDir dir, LogSegment active, BatchView batch, LogConfig config) {
    SegmentBounds bounds = active.bounds();
    long ageMs =
        bounds.firstTimestamp() < 0
            ? activeForMs()
            : times.brokerTimeMs(dir, batch.baseOffset(), batch.maxTimestamp())
                - times.brokerTimeMs(dir, active.baseOffset(), bounds.firstTimestamp());
    long jitterMs =
        (long) (jitterFraction * Math.min(config.segmentJitterMs(), config.segmentMs()));
    return bounds.sizeBytes() > 0
        && (ageMs > config.segmentMs() - jitterMs
            || !active.hasRoomFor(
                batch.sizeBytes(), batch.lastOffset(), config.segmentBytes(), config.indexBytes()));
  }
}
