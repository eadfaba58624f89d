package dev.odradek.coordinator.runtime;

import dev.odradek.platform.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps one timer for each key, set for the earliest deadline that was asked for. Extending a
 * deadline, as every heartbeat does, therefore costs nothing. In return a timer may fire early, so
 * its callback has to check the real deadlines and schedule the next one.
 */
public final class CoordinatorTimer {
  private record Scheduled(long dueMs, Clock.Timer timer) {}

  private final Clock clock;
  private final Consumer<String> onExpiry;
  private final Map<String, Scheduled> byKey = new HashMap<>();

  CoordinatorTimer(Clock clock, Consumer<String> onExpiry) {
    this.clock = clock;
    this.onExpiry = onExpiry;
  }

  public synchronized void scheduleNoLaterThan(String key, long dueMs) {
    Scheduled existing = byKey.get(key);
    if (dueMs < (existing == null ? Long.MAX_VALUE : existing.dueMs())) {
      cancel(key);
      byKey.put(
          key, new Scheduled(dueMs, clock.schedule(dueMs - clock.monotonicMs(), () -> fire(key))));
    }
  }

  private void fire(String key) {
    cancel(key);
    onExpiry.accept(key);
  }

  public synchronized void cancel(String key) {
    Scheduled existing = byKey.remove(key);
    if (existing != null) {
      existing.timer().cancel();
    }
  }

  synchronized void cancelAll() {
    List.copyOf(byKey.keySet()).forEach(this::cancel);
  }
}
