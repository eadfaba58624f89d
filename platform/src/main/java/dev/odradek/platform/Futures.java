package dev.odradek.platform;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What {@link CompletableFuture} lacks. */
public final class Futures {
  private Futures() {}

  /**
   * Whatever waits for the result runs on the executor, and not under the locks of whoever gives
   * it.
   */
  public static <T> CompletableFuture<T> resumedOn(Executor executor, CompletableFuture<T> future) {
    return future.isDone() ? future : future.thenApplyAsync(result -> result, executor);
  }

  /** The future's result, or {@code fallback} if that takes too long. */
  public static <T> CompletableFuture<T> within(
      long timeoutMs, Clock clock, CompletableFuture<T> future, T fallback) {
    if (future.isDone()) {
      return future;
    }
    CompletableFuture<T> bounded = future.copy();
    Clock.Timer timer = clock.schedule(timeoutMs, () -> bounded.complete(fallback));
    return bounded.whenComplete((result, failure) -> timer.cancel());
  }

  /** The results of all of the futures, in their order. */
  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }
}
