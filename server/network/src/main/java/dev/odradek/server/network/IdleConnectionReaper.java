package dev.odradek.server.network;

import dev.odradek.platform.Clock;
import org.jspecify.annotations.Nullable;

/**
 * Closes one connection when it has been idle for {@code connections.max.idle.ms}, or when it holds
 * request memory without making progress while other connections wait for that memory.
 *
 * <p>Activity only stores the time. The single timer is not moved for each request, but is set
 * again for the remaining time when it fires.
 */
final class IdleConnectionReaper {
  /**
   * How long a request that has not started may hold reserved memory that others are waiting for.
   */
  static final long MAX_MEMORY_HOLD_MS = 10_000;

  private final Clock clock;
  private final long maxIdleMs;

  private final RequestMemoryPool memoryPool;
  private final Connection connection;
  private Clock.@Nullable Timer timer;
  private long lastActiveMs;

  /** The sequence number of the request that held reserved memory when the timer was set, or -1. */
  private long watchedRequest = -1;

  private boolean isStopped;

  IdleConnectionReaper(Connection.Shared shared, Connection connection) {
    this.clock = shared.clock();
    this.maxIdleMs = shared.config().maxIdleMs() < 0 ? Long.MAX_VALUE : shared.config().maxIdleMs();

    this.memoryPool = shared.memoryPool();
    this.connection = connection;
  }

  void recordActivity() {
    lastActiveMs = clock.monotonicMs();
    if (timer == null || (watchedRequest < 0 && connection.requestHoldingMemory() >= 0)) {
      scheduleCheck();
    }
  }

  private void scheduleCheck() {
    if (timer != null) {
      timer.cancel();
    }
    if (!isStopped) {
      watchedRequest = connection.requestHoldingMemory();
      long untilIdleMs = maxIdleMs - (clock.monotonicMs() - lastActiveMs);
      long delayMs =
          Math.min(untilIdleMs, watchedRequest < 0 ? Integer.MAX_VALUE : MAX_MEMORY_HOLD_MS);
      timer = clock.schedule(delayMs, () -> connection.execute(this::check));
    }
  }

  private void check() {
    if (clock.monotonicMs() - lastActiveMs >= maxIdleMs) {
      connection.close();
    } else if (watchedRequest >= 0
        && watchedRequest == connection.requestHoldingMemory()
        && memoryPool.hasWaiters()) {
      connection.closeBecause(
          "its request is slow to arrive or its responses are not read, and others are waiting for queued.max.request.bytes");
    } else {
      scheduleCheck();
    }
  }

  void stop() {
    isStopped = true;
    if (timer != null) {
      timer.cancel();
    }
  }
}
