package dev.odradek.server.lab.fault;

import dev.odradek.platform.Clock;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.Timer;

/** The machine's clock, which can also jump ahead. */
public final class MovableClock implements Clock {
  private static final class Alarm {
    final long dueMs;
    final Runnable task;
    Timer timer = () -> {};

    Alarm(long dueMs, Runnable task) {
      this.dueMs = dueMs;
      this.task = task;
    }
  }

  private final Clock real;
  private final Set<Alarm> alarms = new LinkedHashSet<>();
  private volatile long aheadMs;

  public MovableClock(Clock real) {
    this.real = real;
  }

  @Override
  public long wallMs() {
    return real.wallMs() + aheadMs;
  }

  @Override
  public long monotonicMs() {
    return real.monotonicMs() + aheadMs;
  }

  @Override
  public synchronized Timer schedule(long delayMs, Runnable task) {
    long nowMs = monotonicMs();
    var alarm = new Alarm(nowMs + Math.min(delayMs, Long.MAX_VALUE / 4), task);
    alarms.add(alarm);
    set(alarm);
    return () -> forget(alarm);
  }

  private void set(Alarm alarm) {
    alarm.timer.cancel();
    alarm.timer =
        real.schedule(
            alarm.dueMs - monotonicMs(),
            () -> {
              if (forget(alarm)) {
                alarm.task.run();
              }
            });
  }

  private synchronized boolean forget(Alarm alarm) {
    alarm.timer.cancel();
    return alarms.remove(alarm);
  }

  /** The timers that it has passed ring when the caller runs what it gives. */
  public Runnable advance(long stepMs) {
    List<Alarm> passed;
    synchronized (this) {
      aheadMs += stepMs;
      long nowMs = monotonicMs();
      passed =
          alarms.stream()
              .filter(each -> each.dueMs <= nowMs)
              .sorted(Comparator.comparingLong(each -> each.dueMs))
              .toList();
      passed.forEach(this::forget);
      alarms.forEach(this::set);
    }
    return () -> passed.forEach(alarm -> alarm.task.run());
  }

  /**
   * A clock whose date jumps, but not its timers: after a week, no follower lags and no connection
   * is idle.
   */
  public Clock dateOnly() {
    return new Clock() {
      @Override
      public long wallMs() {
        return MovableClock.this.wallMs();
      }

      @Override
      public long monotonicMs() {
        return real.monotonicMs();
      }

      @Override
      public long monotonicNanos() {
        return real.monotonicNanos();
      }

      @Override
      public Timer schedule(long delayMs, Runnable task) {
        return real.schedule(delayMs, task);
      }
    };
  }
}
