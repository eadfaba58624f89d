package dev.odradek.server.security;

import dev.odradek.platform.Clock;
import java.util.concurrent.Executor;

/**
 * Measures how long a client has taken to authenticate, for {@code connections.max.login.ms}. Any
 * thread may call it.
 *
 * <p>Time that is spent waiting for the broker's authentication threads does not count. Otherwise a
 * busy broker would disconnect clients for its own delay, and they would reconnect and bring the
 * same work again.
 */
public final class AuthenticationTimer {
  private final Clock clock;
  private long countedMs;
  private long resumedMs;
  private int pendingTasks;

  AuthenticationTimer(Clock clock) {
    this.clock = clock;
    resumedMs = clock.monotonicMs();
  }

  public synchronized long elapsedMs() {
    return countedMs + (pendingTasks > 0 ? 0 : clock.monotonicMs() - resumedMs);
  }

  /**
   * Returns an executor that runs tasks on {@code threads}, and pauses the timer while any of them
   * is queued or running.
   */
  public Executor excluding(Executor threads) {
    return task -> {
      pause();
      threads.execute(
          () -> {
            try {
              task.run();
            } finally {
              resume();
            }
          });
    };
  }

  private synchronized void pause() {
    countedMs = elapsedMs();
    pendingTasks++;
  }

  private synchronized void resume() {
    pendingTasks--;
    resumedMs = clock.monotonicMs();
  }
}
