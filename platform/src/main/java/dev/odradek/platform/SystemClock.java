package dev.odradek.platform;

import java.util.Timer;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The machine's clock, with one thread for its timers. */
public final class SystemClock implements Clock, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SystemClock.class);

  private static final long PLACEHOLDER_DELAY_MS = 100;

  private final AtomicBoolean hasPlaceholder = new AtomicBoolean();
  private final ScheduledThreadPoolExecutor timers =
      new ScheduledThreadPoolExecutor(
          1, Threads.named("timer"), new ThreadPoolExecutor.DiscardPolicy());

  public SystemClock() {
    // Clients ask for timeouts of weeks, and a cancelled timer must not stay queued that long.
    timers.setRemoveOnCancelPolicy(true);
    timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  @Override
  public long wallMs() {
    return System.currentTimeMillis();
  }

  @Override
  public long monotonicNanos() {
    return System.nanoTime();
  }

  @Override
  public long monotonicMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    ScheduledFuture<?> timer = timers.schedule(() -> run(task), delayMs, TimeUnit.MILLISECONDS);
    return () -> {
      timer.cancel(false);
      schedulePlaceholder();
    };
  }

  /**
   * Keeps a timer that does nothing at the head of the queue. The timer thread is woken whenever a
   * new timer becomes the earliest, and a busy client has one set and cancelled for each request.
   * Behind the placeholder those are not the earliest, so the thread stays asleep.
   */
  private void schedulePlaceholder() {
    if (!hasPlaceholder.get() && hasPlaceholder.compareAndSet(false, true)) {
      var unused =
          timers.schedule(
              () -> hasPlaceholder.set(false), PLACEHOLDER_DELAY_MS, TimeUnit.MILLISECONDS);
    }
  }

  private static void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      LOG.error("A timer failed", e);
    }
  }

  @Override
  public void close() {
    Threads.shutdownAndAwait(timers);
  }
}
