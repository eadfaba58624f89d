package dev.odradek.server.broker;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.store.MetadataStoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the faults after which a broker cannot go on: an {@link Error} that ends one of its
 * threads, or an unchecked exception while it follows the metadata. Its parts may then disagree on
 * who leads what, so its owner stops it, and other brokers take over.
 */
final class FaultHandler implements Thread.UncaughtExceptionHandler {
  private static final Logger LOG = LoggerFactory.getLogger(FaultHandler.class);

  private final int brokerId;
  private final CompletableFuture<String> failed = new CompletableFuture<>();

  FaultHandler(int brokerId) {
    this.brokerId = brokerId;
  }

  /** Completes with the reason. */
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

  /** For the metadata thread, whose work nothing would take up again. */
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

  /** The listener's failure may otherwise reach only the request that brought the snapshot. */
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
