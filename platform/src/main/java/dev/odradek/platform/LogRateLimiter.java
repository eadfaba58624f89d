package dev.odradek.platform;

/** Limits a message that can repeat rapidly to one log line in ten seconds. */
public final class LogRateLimiter {
  private static final long INTERVAL_MS = 10_000;

  private final Clock clock;
  private long nextAllowedMs = Long.MIN_VALUE;

  public LogRateLimiter(Clock clock) {
    this.clock = clock;
  }

  /** Returns true if the caller may log its message. */
  public synchronized boolean tryAcquire() {
    long nowMs = clock.monotonicMs();
    boolean isAllowed = nowMs >= nextAllowedMs;
    nextAllowedMs = isAllowed ? nowMs + INTERVAL_MS : nextAllowedMs;
    return isAllowed;
  }
}
