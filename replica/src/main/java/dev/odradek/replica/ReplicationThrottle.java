package dev.odradek.replica;

import dev.odradek.platform.Clock;
import java.util.function.LongSupplier;

/**
 * Holds a flow of bytes to a rate, on average. One piece may overdraw it, and the next then waits.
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

  /** How long until more may flow. It saves up a second's worth at most. */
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
