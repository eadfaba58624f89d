package dev.odradek.server.lab.fault;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Simulates a pause of one broker incarnation, such as a long garbage collection.
 *
 * <p>A JVM cannot suspend the threads of one broker among several. Instead, everything that makes
 * the broker act passes through this gate: client requests, their responses, timers and
 * inter-broker requests. During a pause each of them waits as an incomplete future. No thread is
 * blocked, so a paused broker can still be killed or closed.
 */
public final class PauseGate {
  private record Waiter(BooleanSupplier condition, CompletableFuture<Boolean> outcome) {}

  private final Clock realClock;
  private final List<Waiter> waiters = new ArrayList<>();
  private volatile boolean isPaused;
  private volatile boolean hasEnded;

  public PauseGate(Clock realClock) {
    this.realClock = realClock;
  }

  public boolean isPaused() {
    return isPaused;
  }

  public void setPaused(boolean isPaused) {
    this.isPaused = isPaused;
    recheck();
  }

  /**
   * Releases everything that waits, because the incarnation has ended. No request gets a response
   * after this.
   */
  public void end() {
    hasEnded = true;
    recheck();
  }

  /**
   * Completes with true once the condition holds outside a pause, or with false once the
   * incarnation has ended.
   */
  CompletableFuture<Boolean> until(BooleanSupplier condition) {
    if (canPass(condition)) {
      return completedFuture(!hasEnded);
    }
    var waiter = new CompletableFuture<Boolean>();
    synchronized (waiters) {
      waiters.add(new Waiter(condition, waiter));
    }
    if (canPass(condition)) {
      recheck();
    }
    return waiter;
  }

  private boolean canPass(BooleanSupplier condition) {
    return hasEnded || (!isPaused && condition.getAsBoolean());
  }

  /**
   * Releases the waiters whose conditions hold. Call it whenever a condition may have become true.
   */
  public void recheck() {
    List<Waiter> released = new ArrayList<>();
    synchronized (waiters) {
      waiters.removeIf(waiter -> canPass(waiter.condition()) && released.add(waiter));
    }
    released.forEach(waiter -> waiter.outcome().complete(!hasEnded));
  }

  private CompletableFuture<Boolean> whenResumed() {
    return until(() -> true);
  }

  /**
   * Runs a request's handler. During a pause, the handler does not start and its response is not
   * sent.
   */
  public CompletableFuture<Message> serve(
      Executor loop, Supplier<CompletableFuture<? extends Message>> handler) {
    return after(whenResumed(), loop, handler)
        .thenCompose(
            response ->
                whenResumed()
                    .thenCompose(
                        isAlive -> isAlive ? completedFuture(response) : dropResponse(response)));
  }

  /** Runs a request's handler after the delay, or at a recheck that finds it cut short. */
  public CompletableFuture<Message> serveAfter(
      long delayMs,
      BooleanSupplier isCutShort,
      Executor loop,
      Supplier<CompletableFuture<? extends Message>> handler) {
    var isDue = new AtomicBoolean();
    Clock.Timer timer =
        realClock.schedule(
            delayMs,
            () -> {
              isDue.set(true);
              recheck();
            });
    CompletableFuture<Boolean> waiter = until(() -> isDue.get() || isCutShort.getAsBoolean());
    waiter.thenRun(timer::cancel);
    return after(waiter, loop, handler);
  }

  private static CompletableFuture<Message> after(
      CompletableFuture<Boolean> waiter,
      Executor loop,
      Supplier<CompletableFuture<? extends Message>> handler) {
    Function<Boolean, CompletableFuture<Message>> start =
        isAlive -> isAlive ? handler.get().thenApply(response -> response) : disconnect();
    return waiter.isDone() ? start.apply(waiter.join()) : waiter.thenComposeAsync(start, loop);
  }

  /** Returns a failed response, which makes the broker close the connection. */
  public static CompletableFuture<Message> disconnect() {
    return CompletableFuture.failedFuture(new IOException("a test control cut it"));
  }

  /** Takes the response, releases its buffers, and closes the connection instead of sending it. */
  public static CompletableFuture<Message> dropResponse(Message response) {
    response.releaseRecords();
    return disconnect();
  }

  /** Wraps a clock so that a timer which comes due during a pause fires after the pause. */
  public Clock pausable(Clock clock) {
    return new Clock() {
      @Override
      public long wallMs() {
        return clock.wallMs();
      }

      @Override
      public long aheadOfClientsMs() {
        return clock.aheadOfClientsMs();
      }

      @Override
      public long monotonicMs() {
        return clock.monotonicMs();
      }

      @Override
      public long monotonicNanos() {
        return clock.monotonicNanos();
      }

      @Override
      public Timer schedule(long delayMs, Runnable task) {
        var isCancelled = new AtomicBoolean();
        Timer timer = clock.schedule(delayMs, () -> fire(task, isCancelled));
        return () -> {
          isCancelled.set(true);
          timer.cancel();
        };
      }
    };
  }

  private void fire(Runnable task, AtomicBoolean isCancelled) {
    if (isPaused && !hasEnded) {
      whenResumed().thenRun(() -> realClock.schedule(0, () -> fire(task, isCancelled)));
    } else if (!isCancelled.get()) {
      task.run();
    }
  }
}
