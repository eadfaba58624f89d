package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Backoff;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees a decided transaction to its end: waits until the decision is safe, and then until every
 * partition has its marker.
 */
final class TxnCompletion {
  private static final Logger LOG = LoggerFactory.getLogger(TxnCompletion.class);
  private static final long WARN_AFTER_MS = 30_000;

  private final TxnMarker marker;
  private final CoordinatorLog log;
  private final TransactionContext txnContext;
  private final Clock clock;
  private final BooleanSupplier appendCompleteState;
  private final CompletableFuture<Boolean> completed = new CompletableFuture<>();
  private final Backoff backoff = new Backoff(WARN_AFTER_MS);
  private Clock.@Nullable Timer retryTimer;

  /** The completion stores that all is done, and says whether it could. */
  TxnCompletion(
      TxnMarker marker,
      CoordinatorLog log,
      TransactionContext txnContext,
      Clock clock,
      BooleanSupplier appendCompleteState) {
    this.marker = marker;
    this.log = log;
    this.txnContext = txnContext;
    this.clock = clock;
    this.appendCompleteState = appendCompleteState;
  }

  CompletableFuture<Boolean> whenCompleted() {
    return completed;
  }

  void sendMarkers(Set<TopicPartition> partitions) {
    Futures.resumedOn(txnContext.executor(), log.whenCommitted())
        .thenCompose(
            error ->
                error == NONE
                    ? Futures.resumedOn(
                        txnContext.executor(), txnContext.markerSender().send(marker, partitions))
                    : completedFuture(partitions))
        .exceptionally(failure -> partitions)
        .thenAccept(
            remaining -> {
              if (remaining.isEmpty() && appendCompleteState.getAsBoolean()) {
                completed.complete(true);
              } else {
                retryLater(remaining);
              }
            });
  }

  private synchronized void retryLater(Set<TopicPartition> remaining) {
    if (completed.isDone()) {
      return;
    }
    long backoffMs = backoff.nextMs();
    if (backoff.shouldLog()) {
      LOG.warn(
          "The transaction of producer {} cannot end yet, and will keep trying. It waits for {}",
          marker.producerId(),
          remaining.isEmpty() ? Topic.TRANSACTION_STATE : remaining.iterator().next());
    }
    retryTimer =
        clock.schedule(
            backoffMs, () -> txnContext.executor().execute(() -> sendMarkers(remaining)));
  }

  /** The next coordinator takes it up. */
  void cancel() {
    completed.complete(false);
    synchronized (this) {
      if (retryTimer != null) {
        retryTimer.cancel();
      }
    }
  }
}
