package dev.odradek.replica;

import dev.odradek.platform.Clock;
import java.util.function.LongSupplier;

/**
 * Limits throttled replication to an average rate in bytes a second. One fetch may exceed the rate,
 * and the next then waits.
 */
public final class ReplicationThrottle {
  private final LongSupplier bytesPerSecond;
  private final Clock clock;
  private double creditBytes;
  private long creditedMs;

  public ReplicationThrottle(LongSupplier bytesPerSecond, Clock clock) {
    this.bytesPerSecond = bytesPerSecond;
    this.clock = clock;
    creditedMs = clock.monotonicMs();
  }

  /**
   * Returns how long to wait before the next transfer. At most one second's worth of unused rate is
   * saved up.
   */
  public synchronized long waitMs() {
    double rate = (double) bytesPerSecond.getAsLong();
    long nowMs = clock.monotonicMs();
    creditBytes = Math.min(rate, creditBytes + rate * (double) (nowMs - creditedMs) / 1000);
    creditedMs = nowMs;
    return (long) Math.ceil(Math.max(0, -creditBytes) * 1000 / rate);
  }

  public synchronized void record(long sizeBytes) {
    creditBytes -= (double) sizeBytes;
  }
}
