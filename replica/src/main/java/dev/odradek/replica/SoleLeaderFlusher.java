package dev.odradek.replica;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Backoff;
import dev.odradek.platform.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps flushing the log of a replicated partition while its leader is alone in the ISR. No other
 * replica then holds new records, so the leader commits only what would survive a power cut.
 */
final class SoleLeaderFlusher {
  private static final Logger LOG = LoggerFactory.getLogger(SoleLeaderFlusher.class);

  private final PartitionLog log;
  private final Clock clock;
  private final BooleanSupplier isNeeded;
  private final Runnable onFlushed;
  private final AtomicReference<@Nullable CompletableFuture<Void>> latest = new AtomicReference<>();
  private volatile CompletableFuture<?> idle = CompletableFuture.completedFuture(null);

  SoleLeaderFlusher(PartitionLog log, Clock clock, BooleanSupplier isNeeded, Runnable onFlushed) {
    this.log = log;
    this.clock = clock;
    this.isNeeded = isNeeded;
    this.onFlushed = onFlushed;
  }

  /**
   * Starts a flush if one is needed. Call it after each append and each change of role, outside the
   * partition's lock.
   */
  @SuppressWarnings("ReferenceEquality") // Callers that share an fsync get the same future.
  void flushIfNeeded() {
    if (isNeeded.getAsBoolean() && log.flushedOffset() < log.view().logEndOffset()) {
      CompletableFuture<Void> flush = log.flush();
      if (flush != latest.getAndSet(flush)) {
        idle =
            flush
                .handle((done, failure) -> failure == null)
                .thenAccept(this::finish)
                .exceptionally(this::logFailure);
      }
    }
  }

  /** Completes once the flushes started so far are over and the leader has handled their result. */
  CompletableFuture<?> whenIdle() {
    return idle;
  }

  private @Nullable Void logFailure(Throwable fault) {
    LOG.error("Committing what {} has synced failed", log.dir().path(), fault);
    return null;
  }

  private void finish(boolean isFlushed) {
    if (isFlushed) {
      onFlushed.run();
    } else if (isNeeded.getAsBoolean() && !log.hasFailed()) {
      // The log has not failed, so a file could not be opened.
      clock.schedule(Backoff.MAX_DELAY_MS, this::flushIfNeeded);
    }
  }
}
