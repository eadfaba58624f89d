package dev.odradek.platform;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** The broker's only source of time and timers, so that a test can control both. */
public interface Clock {
  /**
   * Returns the milliseconds since 1970. This time may step either way, so it is for timestamps and
   * never for deadlines.
   */
  long wallMs();

  /** Returns how far a test has moved the wall clock ahead of the clients' clocks. */
  default long aheadOfClientsMs() {
    return 0;
  }

  /** Returns the wall clock as clients have it, which is for judging the times that they send. */
  default long clientWallMs() {
    return wallMs() - aheadOfClientsMs();
  }

  /**
   * Returns the milliseconds since an arbitrary moment. This time never goes back, so deadlines use
   * it.
   */
  long monotonicMs();

  /**
   * Returns the monotonic time in nanoseconds, for measuring what takes less than a millisecond.
   */
  default long monotonicNanos() {
    return MILLISECONDS.toNanos(monotonicMs());
  }

  /**
   * Runs {@code task} once, after the delay. All timers share one thread, so a task that does real
   * work hands it to its owner's executor.
   */
  Timer schedule(long delayMs, Runnable task);

  /** A scheduled task. */
  interface Timer {
    /** Cancels the task and releases it at once, unless it has started. */
    void cancel();
  }
}
