package dev.odradek.server.security;

import dev.odradek.platform.Clock;
import java.util.concurrent.Executor;

/**
 * Measures how long a client has taken to log in. The time in which the broker owes it an answer is
 * left out, or a busy broker would drop its clients for its own delay, and they would come back
 * with the same work. Any thread may call it.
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

  /** The timer stands still while a task of the returned executor waits or runs. */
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
