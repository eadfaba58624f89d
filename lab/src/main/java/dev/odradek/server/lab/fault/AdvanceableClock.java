package dev.odradek.server.lab.fault;

import dev.odradek.platform.Clock;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.Timer;

/** A clock that runs in real time, and that a test can also move forward. */
public final class AdvanceableClock implements Clock {
  private static final class ScheduledTask {
    final long dueMs;
    final Runnable task;
    Timer timer = () -> {};

    ScheduledTask(long dueMs, Runnable task) {
      this.dueMs = dueMs;
      this.task = task;
    }
  }

  private final Clock realClock;
  private final Set<ScheduledTask> scheduled = new LinkedHashSet<>();
  private volatile long offsetMs;
  private volatile long wallOffsetMs;

  public AdvanceableClock(Clock realClock) {
    this.realClock = realClock;
  }

  @Override
  public long wallMs() {
    return realClock.wallMs() + wallOffsetMs;
  }

  @Override
  public long aheadOfClientsMs() {
    return wallOffsetMs;
  }

  /** Puts the wall clock back to the real time. The monotonic time cannot go back, and stays. */
  public synchronized void resetWallClock() {
    wallOffsetMs = 0;
  }

  @Override
  public long monotonicMs() {
    return realClock.monotonicMs() + offsetMs;
  }

  @Override
  public synchronized Timer schedule(long delayMs, Runnable task) {
    long nowMs = monotonicMs();
    var entry = new ScheduledTask(nowMs + Math.min(delayMs, Long.MAX_VALUE / 4), task);
    scheduled.add(entry);
    reschedule(entry);
    return () -> unschedule(entry);
  }

  private void reschedule(ScheduledTask entry) {
    entry.timer.cancel();
    entry.timer =
        realClock.schedule(
            entry.dueMs - monotonicMs(),
            () -> {
              if (unschedule(entry)) {
                entry.task.run();
              }
            });
  }

  private synchronized boolean unschedule(ScheduledTask entry) {
    entry.timer.cancel();
    return scheduled.remove(entry);
  }

  /**
   * Moves the clock forward, and returns a task that fires the timers which have come due. The
   * caller chooses when to run it.
   */
  public Runnable advance(long stepMs) {
    List<ScheduledTask> due;
    synchronized (this) {
      offsetMs += stepMs;
      wallOffsetMs += stepMs;
      long nowMs = monotonicMs();
      due =
          scheduled.stream()
              .filter(each -> each.dueMs <= nowMs)
              .sorted(Comparator.comparingLong(each -> each.dueMs))
              .toList();
      due.forEach(this::unschedule);
      scheduled.forEach(this::reschedule);
    }
    return () -> due.forEach(entry -> entry.task.run());
  }

  /**
   * Returns a view in which only the wall clock jumps, and monotonic time and timers stay real.
   * After a jump of a week, records are old, but no follower lags and no connection is idle.
   */
  public Clock wallClockOnly() {
    return new Clock() {
      @Override
      public long wallMs() {
        return AdvanceableClock.this.wallMs();
      }

      @Override
      public long aheadOfClientsMs() {
        return wallOffsetMs;
      }

      @Override
      public long monotonicMs() {
        return realClock.monotonicMs();
      }

      @Override
      public long monotonicNanos() {
        return realClock.monotonicNanos();
      }

      @Override
      public Timer schedule(long delayMs, Runnable task) {
        return realClock.schedule(delayMs, task);
      }
    };
  }
}
