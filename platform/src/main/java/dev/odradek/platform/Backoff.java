package dev.odradek.platform;

/**
 * Exponential backoff between retries. The first delays are short, because most failures are a
 * change of leader, which is over in milliseconds. It is not thread-safe.
 */
public final class Backoff {
  public static final long MAX_DELAY_MS = 250;
  private static final long FIRST_DELAY_MS = 10;

  private final long logAfterMs;
  private long totalDelayMs;
  private boolean shouldLog;

  /**
   * Creates a backoff that asks for a log line only once the failure has lasted {@code logAfterMs}.
   */
  public Backoff(long logAfterMs) {
    this.logAfterMs = logAfterMs;
  }

  /** Returns the next delay. It equals the sum of the earlier ones, up to {@link #MAX_DELAY_MS}. */
  public long nextMs() {
    long delayMs = Math.min(Math.max(FIRST_DELAY_MS, totalDelayMs), MAX_DELAY_MS);
    shouldLog = totalDelayMs < logAfterMs && totalDelayMs + delayMs >= logAfterMs;
    totalDelayMs += delayMs;
    return delayMs;
  }

  /**
   * Returns true if the latest delay took the total past {@code logAfterMs}. That happens once for
   * each run of failures, so the caller logs once.
   */
  public boolean shouldLog() {
    return shouldLog;
  }

  public void reset() {
    totalDelayMs = 0;
  }
}
