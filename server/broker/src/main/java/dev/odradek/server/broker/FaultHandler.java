package dev.odradek.server.broker;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.store.MetadataStoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles the faults after which a broker cannot go on: an {@link Error} that ends one of its
 * threads, or an unchecked exception while it applies the metadata. Its components may then
 * disagree on who leads what, so its owner stops it, and other brokers take over.
 */
final class FaultHandler implements Thread.UncaughtExceptionHandler {
  private static final Logger LOG = LoggerFactory.getLogger(FaultHandler.class);

  private final int brokerId;
  private final CompletableFuture<String> failed = new CompletableFuture<>();

  FaultHandler(int brokerId) {
    this.brokerId = brokerId;
  }

  /** Completes with the reason, at the first fatal fault. */
  CompletableFuture<String> whenFailed() {
    return failed;
  }

  @Override
  public void uncaughtException(Thread thread, Throwable cause) {
    if (cause instanceof Error) {
      handle(cause);
    } else {
      LOG.error("{} failed", thread.getName(), cause);
    }
  }

  /**
   * Makes any exception on the executor fatal. It is for the metadata thread, whose failed tasks
   * nothing would retry.
   */
  Executor guardThread(Executor thread) {
    return task ->
        thread.execute(
            () -> {
              try {
                task.run();
              } catch (RuntimeException e) {
                handle(e);
              }
            });
  }

  /**
   * Makes a listener's failure fatal, unless it is the store's and will be retried. The failure
   * might otherwise reach only the request that caused the snapshot.
   */
  ClusterListener guardListener(ClusterListener listener) {
    return snapshot -> {
      try {
        if (!failed.isDone()) {
          listener.onChange(snapshot);
        }
      } catch (MetadataStoreException retriable) {
        throw retriable;
      } catch (RuntimeException | Error e) {
        handle(e);
        throw e;
      }
    };
  }

  private void handle(Throwable cause) {
    if (!failed.isDone()) {
      LOG.error("Broker {} cannot go on", brokerId, cause);
      failed.complete("Broker %d has stopped after a fault: %s".formatted(brokerId, cause));
    }
  }
}
