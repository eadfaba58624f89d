package dev.odradek.coordinator;

import dev.odradek.platform.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One timer for each key, set for its earliest deadline. Ringing too early must do no harm. */
final class Alarms {
  private record Alarm(long dueMs, Clock.Timer timer) {}

  private final Clock clock;
  private final Consumer<String> bell;
  private final Map<String, Alarm> byKey = new HashMap<>();

  Alarms(Clock clock, Consumer<String> bell) {
    this.clock = clock;
    this.bell = bell;
  }

  synchronized void ringBy(String key, long dueMs) {
    Alarm set = byKey.get(key);
    if (dueMs < (set == null ? Long.MAX_VALUE : set.dueMs())) {
      cancel(key);
      byKey.put(
          key, new Alarm(dueMs, clock.schedule(dueMs - clock.monotonicMs(), () -> ring(key))));
    }
  }

  private void ring(String key) {
    cancel(key);
    bell.accept(key);
  }

  synchronized void cancel(String key) {
    Alarm set = byKey.remove(key);
    if (set != null) {
      set.timer().cancel();
    }
  }

  synchronized void cancelAll() {
    List.copyOf(byKey.keySet()).forEach(this::cancel);
  }
}
