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
record Patience(Clock clock, Duration timeout) {
  static final Duration USUAL = Duration.ofSeconds(30);
  private static final Duration LONGEST = Duration.ofDays(365);
  private static final long PAUSE_NANOS = 1_000_000;

  Patience {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("The time-out " + timeout + " is negative.");
    }
  }

  /**
   * Throws an {@link AssertionError} with the last obstacle.
   *
   * @param goal finishes "Waited for ..."
   * @param obstacle gives a sentence on what is in the way, or null
   */
  void await(String goal, Supplier<@Nullable String> obstacle) {
    long timeoutMs = Collections.min(List.of(timeout, LONGEST)).toMillis();
    long endMs = clock.monotonicMs() + timeoutMs;
    while (true) {
      long startNanos = clock.monotonicNanos();
      String seen = look(obstacle);
      if (seen == null) {
        return;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("Interrupted while waiting for %s. %s".formatted(goal, seen));
      }
      if (clock.monotonicMs() >= endMs) {
        throw new AssertionError("Waited %d ms for %s. %s".formatted(timeoutMs, goal, seen));
      }
      // Looking must not take the processor from what is being waited for.
      LockSupport.parkNanos(PAUSE_NANOS + clock.monotonicNanos() - startNanos);
    }
  }

  /** Gives up without a word. */
  void linger(BooleanSupplier isBusy) {
    long endMs = clock.monotonicMs() + timeout.toMillis();
    while (isBusy.getAsBoolean() && clock.monotonicMs() < endMs) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static @Nullable String look(Supplier<@Nullable String> obstacle) {
    try {
      return obstacle.get();
    } catch (UnavailableException e) {
      return e.getMessage();
    }
  }
}
