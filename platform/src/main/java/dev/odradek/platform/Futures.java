package dev.odradek.platform;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Helpers for {@link CompletableFuture}. */
public final class Futures {
  private Futures() {}

  /**
   * Returns a future whose dependents run on the executor, and so not under any lock that the
   * completing thread holds. A future that is already done is returned as it is.
   */
  public static <T> CompletableFuture<T> resumedOn(Executor executor, CompletableFuture<T> future) {
    return future.isDone() ? future : future.thenApplyAsync(result -> result, executor);
  }

  /** Returns a future of the same result, or of {@code fallback} once the timeout has passed. */
  public static <T> CompletableFuture<T> within(
      long timeoutMs, Clock clock, CompletableFuture<T> future, T fallback) {
    if (future.isDone()) {
      return future;
    }
    CompletableFuture<T> bounded = future.copy();
    Clock.Timer timer = clock.schedule(timeoutMs, () -> bounded.complete(fallback));
    return bounded.whenComplete((result, failure) -> timer.cancel());
  }

  /** Returns a future of all the results, in the order of the futures. */
  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }
}
