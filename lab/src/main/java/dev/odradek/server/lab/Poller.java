package dev.odradek.server.lab;

import dev.odradek.platform.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Polls a condition until it holds or the timeout passes.
 *
 * @param failureNote supplies further lines for the error of a timeout
 */
record Poller(Clock clock, Duration timeout, Supplier<String> failureNote) {
  static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration MAX_TIMEOUT = Duration.ofDays(365);
  private static final long POLL_INTERVAL_NANOS = 1_000_000;

  Poller(Clock clock, Duration timeout) {
    this(clock, timeout, () -> "");
  }

  Poller {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("The time-out " + timeout + " is negative.");
    }
  }

  /**
   * Polls until the condition holds. On a timeout, throws an {@link AssertionError} with the last
   * reason.
   *
   * @param goal completes the sentence "Waited for ..."
   * @param unmetReason returns a sentence that says why the condition does not hold, or null if it
   *     does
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
        throw new AssertionError(
            "Waited %d ms for %s. %s\n%s"
                .formatted(timeoutMs, goal, reason, failureNote.get())
                .strip());
      }
      // Sleep for at least as long as the poll took, so that polling leaves CPU time for the work
      // that is awaited.
      LockSupport.parkNanos(POLL_INTERVAL_NANOS + clock.monotonicNanos() - startNanos);
    }
  }

  /** Waits while the condition is true. On a timeout, it returns without an error. */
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
