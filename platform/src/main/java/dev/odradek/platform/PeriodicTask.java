package dev.odradek.platform;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A chore that is started at intervals, and never runs beside itself. */
public final class PeriodicTask implements AutoCloseable {
  private final Clock clock;
  private final Executor executor;
  private final Runnable task;
  private Clock.@Nullable Timer timer;
  private long intervalMs;
  private boolean isDue;
  private boolean isRunning;
  private boolean isClosed;

  public PeriodicTask(Clock clock, Executor executor, Runnable task) {
    this.clock = clock;
    this.executor = executor;
    this.task = task;
  }

  /** Starts the intervals, or starts them again if their length is new. */
  public synchronized PeriodicTask every(long nextIntervalMs) {
    if (nextIntervalMs != intervalMs) {
      intervalMs = nextIntervalMs;
      setTimer();
    }
    return this;
  }

  private void setTimer() {
    if (timer != null) {
      timer.cancel();
    }
    timer = isClosed ? null : clock.schedule(intervalMs, this::onTimer);
  }

  private synchronized void onTimer() {
    setTimer();
    runSoon();
  }

  /** Has the chore start once more, without waiting for the interval. */
  public synchronized void runSoon() {
    isDue = true;
    if (!isRunning && !isClosed) {
      isRunning = true;
      executor.execute(this::run);
    }
  }

  private void run() {
    synchronized (this) {
      isDue = false;
    }
    try {
      task.run();
    } finally {
      synchronized (this) {
        isRunning = false;
        if (isDue) {
          runSoon();
        }
      }
    }
  }

  /** A run that is under way goes on. */
  @Override
  public synchronized void close() {
    isClosed = true;
    setTimer();
  }
}
