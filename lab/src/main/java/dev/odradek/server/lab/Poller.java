package dev.odradek.server.lab;

import dev.odradek.platform.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks again and again, until all is well or time is up. */
record Poller(Clock clock, Duration timeout) {
  static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration MAX_TIMEOUT = Duration.ofDays(365);
  private static final long POLL_INTERVAL_NANOS = 1_000_000;

  Poller {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("The time-out " + timeout + " is negative.");
    }
  }

  /**
   * Throws an {@link AssertionError} with the last obstacle.
   *
   * @param goal finishes "Waited for ..."
   * @param unmetReason gives a sentence on what is in the way, or null
   */
  void await(String goal, Supplier<@Nullable String> unmetReason) {
    long timeoutMs = Collections.min(List.of(timeout, MAX_TIMEOUT)).toMillis();
    long deadlineMs = clock.monotonicMs() + timeoutMs;
    while (true) {
      long startNanos = clock.monotonicNanos();
      String reason = poll(unmetReason);
      if (reason == null) {
        return;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("Interrupted while waiting for %s. %s".formatted(goal, reason));
      }
      if (clock.monotonicMs() >= deadlineMs) {
        throw new AssertionError("Waited %d ms for %s. %s".formatted(timeoutMs, goal, reason));
      }
      // Looking must not take the processor from what is being waited for.
      LockSupport.parkNanos(POLL_INTERVAL_NANOS + clock.monotonicNanos() - startNanos);
    }
  }

  /** Gives up without a word. */
  void waitWhile(BooleanSupplier isBusy) {
    long deadlineMs = clock.monotonicMs() + timeout.toMillis();
    while (isBusy.getAsBoolean() && clock.monotonicMs() < deadlineMs) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
  }

  private static @Nullable String poll(Supplier<@Nullable String> unmetReason) {
    try {
      return unmetReason.get();
    } catch (UnavailableException e) {
      return e.getMessage();
    }
  }
}
