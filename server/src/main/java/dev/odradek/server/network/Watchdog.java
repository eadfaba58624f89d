package dev.odradek.server.network;

import dev.odradek.platform.Clock;
import org.jspecify.annotations.Nullable;

/** Ends a connection that is idle, or that sits on request memory which others are waiting for. */
final class Watchdog {
  static final long PATIENCE_MS = 10_000;

  private final Clock clock;
  private final long maxIdleMs;

  private final RequestMemory memory;
  private final Connection connection;
  private Clock.@Nullable Timer timer;
  private long lastActiveMs;
  private long watchedFrame = -1;
  private boolean isStopped;

  Watchdog(Connection.Shared shared, Connection connection) {
    this.clock = shared.clock();
    this.maxIdleMs =
        shared.settings().maxIdleMs() < 0 ? Long.MAX_VALUE : shared.settings().maxIdleMs();

    this.memory = shared.memory();
    this.connection = connection;
  }

  void noteActivity() {
    lastActiveMs = clock.monotonicMs();
    if (timer == null || (watchedFrame < 0 && connection.requestHoldingRoom() >= 0)) {
      watch();
    }
  }

  private void watch() {
    if (timer != null) {
      timer.cancel();
    }
    if (!isStopped) {
      watchedFrame = connection.requestHoldingRoom();
      long untilIdleMs = maxIdleMs - (clock.monotonicMs() - lastActiveMs);
      long delayMs = Math.min(untilIdleMs, watchedFrame < 0 ? Integer.MAX_VALUE : PATIENCE_MS);
      timer = clock.schedule(delayMs, () -> connection.execute(this::check));
    }
  }

  private void check() {
    if (clock.monotonicMs() - lastActiveMs >= maxIdleMs) {
      connection.close();
    } else if (watchedFrame >= 0
        && watchedFrame == connection.requestHoldingRoom()
        && memory.isContended()) {
      connection.hangUp(
          "its request is slow to arrive or its responses are not read, and others are waiting for queued.max.request.bytes");
    } else {
      watch();
    }
  }

  void stop() {
    isStopped = true;
    if (timer != null) {
      timer.cancel();
    }
  }
}
