package dev.odradek.platform;

import java.time.Duration;
import java.util.Comparator;
import java.util.Timer;
import java.util.TreeSet;

/** A clock that moves only when told to, and runs due timers on the thread that moves it. */
public final class ManualClock implements Clock {
  private record Scheduled(long dueMs, long order, Runnable task) {}

  private final TreeSet<Scheduled> timers =
      new TreeSet<>(Comparator.comparingLong(Scheduled::dueMs).thenComparingLong(Scheduled::order));
  private long monotonicMs;
  // Real clients stamp their records with the real time, and brokers compare the two.
  private long wallAtZeroMs = System.currentTimeMillis();
  private long scheduledCount;

  @Override
  public synchronized long wallMs() {
    return wallAtZeroMs + monotonicMs;
  }

  @Override
  public synchronized long monotonicMs() {
    return monotonicMs;
  }

  @Override
  public synchronized Timer schedule(long delayMs, Runnable task) {
    long dueMs = monotonicMs + Math.min(Math.max(delayMs, 0), Long.MAX_VALUE / 2);
    var timer = new Scheduled(dueMs, scheduledCount++, task);
    timers.add(timer);
    return () -> forget(timer);
  }

  private synchronized void forget(Scheduled timer) {
    timers.remove(timer);
  }

  public void advance(Duration duration) {
    long untilMs = monotonicMs() + duration.toMillis();
    for (Runnable task = stepTowards(untilMs); task != null; task = stepTowards(untilMs)) {
      task.run();
    }
  }

  private synchronized Runnable stepTowards(long untilMs) {
    if (timers.isEmpty() || timers.first().dueMs() > untilMs) {
      monotonicMs = untilMs;
      return null;
    }
    Scheduled next = timers.pollFirst();
    monotonicMs = next.dueMs();
    return next.task();
  }

  /** Moves the wall clock alone, as an operator or NTP would. */
  public synchronized void stepWallClock(Duration step) {
    wallAtZeroMs += step.toMillis();
  }

  public synchronized int pendingTimers() {
    return timers.size();
  }
}
