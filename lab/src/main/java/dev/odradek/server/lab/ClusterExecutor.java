package dev.odradek.server.lab;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.StartupException;
import dev.odradek.platform.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thread that does a lab's work with files and brokers, one task at a time. A test's own thread
 * may be interrupted, which would close the file that it is reading under the broker's feet.
 */
final class ClusterExecutor {
  private final ExecutorService executor = Threads.pool("lab", 1);
  private volatile @Nullable Thread thread;

  static IllegalStateException closedException() {
    return new IllegalStateException("This cluster has been closed. Start another.");
  }

  /** Waits for the task, and throws what it throws. */
  void run(Runnable task) {
    if (Thread.currentThread() == thread) {
      task.run();
    } else {
      await(submit(task));
    }
  }

  /** For a broker's own threads, which the task may wait for. After the close it is dropped. */
  void runLater(Runnable task) {
    executor.execute(task);
  }

  private synchronized CompletableFuture<Void> submit(Runnable task) {
    if (executor.isShutdown()) {
      throw closedException();
    }
    return CompletableFuture.runAsync(
        () -> {
          thread = Thread.currentThread();
          task.run();
        },
        executor);
  }

  private static void await(CompletableFuture<Void> work) {
    try {
      work.join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      cause.setStackTrace(
          Stream.concat(
                  Stream.of(cause.getStackTrace()), Stream.of(new Throwable().getStackTrace()))
              .toArray(StackTraceElement[]::new));
      if (cause instanceof Error error) {
        throw error;
      }
      throw cause instanceof RuntimeException unchecked && !(cause instanceof StartupException)
          ? unchecked
          : new IllegalStateException(cause.getMessage(), cause);
    }
  }

  /** Only the first call's task is run. Every call returns once the thread has ended. */
  void shutdownAfter(Runnable lastTask) {
    CompletableFuture<Void> last;
    synchronized (this) {
      last = executor.isShutdown() ? completedFuture(null) : submit(lastTask);
      executor.shutdown();
    }
    Threads.shutdownAndAwait(executor);
    await(last);
  }
}
