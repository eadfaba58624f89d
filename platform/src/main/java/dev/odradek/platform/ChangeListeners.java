package dev.odradek.platform;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Callbacks that run whenever their owner's state changes, in the order in which they were added.
 * Delayed requests wait on these, where Kafka's wait in a purgatory.
 */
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

  /** Runs every listener on the calling thread, without holding this object's lock. */
  public void notifyListeners() {
    copy().forEach(Runnable::run);
  }

  /**
   * Evaluates {@code outcome} at once and after each change, and completes with its first value
   * that is not null. After the timeout it completes with the value of {@code onTimeout}.
   */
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
