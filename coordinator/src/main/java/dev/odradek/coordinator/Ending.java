package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Backoff;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.Marker;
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
final class Ending {
  private static final Logger LOG = LoggerFactory.getLogger(Ending.class);
  private static final long QUIET_MS = 30_000;

  private final Marker marker;
  private final CoordinatorLog log;
  private final TransactionTools tools;
  private final Clock clock;
  private final BooleanSupplier completion;
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();
  private final Backoff backoff = new Backoff(QUIET_MS);
  private Clock.@Nullable Timer timer;

  /** The completion stores that all is done, and says whether it could. */
  Ending(
      Marker marker,
      CoordinatorLog log,
      TransactionTools tools,
      Clock clock,
      BooleanSupplier completion) {
    this.marker = marker;
    this.log = log;
    this.tools = tools;
    this.clock = clock;
    this.completion = completion;
  }

  CompletableFuture<Boolean> whenOver() {
    return over;
  }

  void attempt(Set<TopicPartition> partitions) {
    Futures.resumedOn(tools.threads(), log.whenCommitted())
        .thenCompose(
            error ->
                error == NONE
                    ? Futures.resumedOn(tools.threads(), tools.post().deliver(marker, partitions))
                    : completedFuture(partitions))
        .exceptionally(failure -> partitions)
        .thenAccept(
            left -> {
              if (left.isEmpty() && completion.getAsBoolean()) {
                over.complete(true);
              } else {
                retryLater(left);
              }
            });
  }

  private synchronized void retryLater(Set<TopicPartition> left) {
    if (over.isDone()) {
      return;
    }
    long restMs = backoff.nextMs();
    if (backoff.isNews()) {
      LOG.warn(
          "The transaction of producer {} cannot end yet, and will keep trying. It waits for {}",
          marker.producerId(),
          left.isEmpty() ? Topic.TRANSACTION_STATE : left.iterator().next());
    }
    timer = clock.schedule(restMs, () -> tools.threads().execute(() -> attempt(left)));
  }

  /** The next coordinator takes it up. */
  void abandon() {
    over.complete(false);
    synchronized (this) {
      if (timer != null) {
        timer.cancel();
      }
    }
  }
}
