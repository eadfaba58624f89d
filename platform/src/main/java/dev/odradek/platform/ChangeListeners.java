package dev.odradek.platform;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Those who wait for something to change. They are told in the order in which they came. */
public final class ChangeListeners {
  private final Set<Runnable> listeners = new LinkedHashSet<>();

  public synchronized void add(Runnable listener) {
    listeners.add(listener);
  }

  public synchronized void remove(Runnable listener) {
    listeners.remove(listener);
  }

  private synchronized List<Runnable> copy() {
    return listeners.isEmpty() ? List.of() : new ArrayList<>(listeners);
  }

  /** Runs each on this thread. */
  public void notifyListeners() {
    copy().forEach(Runnable::run);
  }

  /** Asks after each change until {@code outcome} is not null, or time is up. */
  public <T> CompletableFuture<T> await(
      Supplier<@Nullable T> outcome, Clock clock, long timeoutMs, Supplier<T> onTimeout) {
    T known = outcome.get();
    if (known != null) {
      return completedFuture(known);
    }
    var result = new CompletableFuture<T>();
    Runnable listener =
        () -> {
          T now = outcome.get();
          if (now != null) {
            result.complete(now);
          }
        };
    Clock.Timer timer = clock.schedule(timeoutMs, () -> result.complete(onTimeout.get()));
    add(listener);
    listener.run();
    return result.whenComplete(
        (value, failure) -> {
          timer.cancel();
          remove(listener);
        });
  }
}
