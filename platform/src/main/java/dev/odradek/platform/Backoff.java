package dev.odradek.platform;

/** The rests between attempts: short at first, as most troubles are a change of leader. */
public final class Backoff {
  public static final long LONGEST_MS = 250;
  private static final long FIRST_MS = 10;

  private final long quietMs;
  private long restedMs;
  private boolean isNews;

  /** Trouble is not worth a word until it has lasted {@code quietMs}. */
  public Backoff(long quietMs) {
    this.quietMs = quietMs;
  }

  public long nextMs() {
    long restMs = Math.min(Math.max(FIRST_MS, restedMs), LONGEST_MS);
    isNews = restedMs < quietMs && restedMs + restMs >= quietMs;
    restedMs += restMs;
    return restMs;
  }

  /** True after one rest only: that with which the trouble has lasted long enough. */
  public boolean isNews() {
    return isNews;
  }

  public void reset() {
    restedMs = 0;
  }
}
