package dev.odradek.platform;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** The only source of time and timers, so that a test can move both. */
public interface Clock {
  /** Milliseconds since 1970. It may step either way: store it, but never wait on it. */
  long wallMs();

  /** Milliseconds since an arbitrary moment. It never goes back, so deadlines use it. */
  long monotonicMs();

  /** The same, for measuring what takes less than a millisecond. */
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
    /** Forgets the task at once, if it has not started. */
    void cancel();
  }
}
