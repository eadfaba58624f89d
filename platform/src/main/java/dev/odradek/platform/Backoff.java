package dev.odradek.platform;

/** The rests between attempts: short at first, as most troubles are a change of leader. */
public final class Backoff {
  public static final long MAX_DELAY_MS = 250;
  private static final long FIRST_DELAY_MS = 10;

  private final long logAfterMs;
  private long totalDelayMs;
  private boolean shouldLog;

  /** Trouble is not worth a word until it has lasted {@code logAfterMs}. */
  public Backoff(long logAfterMs) {
    this.logAfterMs = logAfterMs;
  }

  public long nextMs() {
    long delayMs = Math.min(Math.max(FIRST_DELAY_MS, totalDelayMs), MAX_DELAY_MS);
    shouldLog = totalDelayMs < logAfterMs && totalDelayMs + delayMs >= logAfterMs;
    totalDelayMs += delayMs;
    return delayMs;
  }

  /** True after one rest only: that with which the trouble has lasted long enough. */
  public boolean shouldLog() {
    return shouldLog;
  }

  public void reset() {
    totalDelayMs = 0;
  }
}
