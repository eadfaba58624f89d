package dev.odradek.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.file.RetiredFileException;
import dev.odradek.log.segment.Segment;
import dev.odradek.platform.Clock;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Forces a log to disk when {@code flush.messages}, {@code flush.ms} or its leader asks. Waiters
 * share a sync.
 */
final class Flusher {
  private static final Logger LOG = LoggerFactory.getLogger(Flusher.class);

  /** As the synced offset: not even the log's folder is known to be on disk. */
  private static final long NOTHING = -1;

  private final PartitionLog log;
  private final LogContext context;

  /** The latest sync that an acknowledgement has to wait for. */
  private volatile CompletableFuture<Void> demanded = completedFuture(null);

  private @Nullable CompletableFuture<Void> queued;
  private Clock.@Nullable Timer timer;
  private long timerMs;
  private long unflushedRecords;
  private volatile boolean isFailing;

  // These two change only under the log's lock on file work.
  private volatile long syncedOffset = NOTHING;
  private @Nullable Segment lastWithSyncedName;

  Flusher(PartitionLog log, LogContext context, LogView recovered) {
    this.log = log;
    this.context = context;
    if (recovered.active() != null
        && recovered.segments().stream().allMatch(Segment::isSummarized)) {
      syncedOffset = recovered.endOffset();
    }
  }

  long flushedOffset() {
    return syncedOffset;
  }

  void noteAppend(int records, LogSettings settings) {
    if (settings.flushMessages() == Long.MAX_VALUE && settings.flushMs() == Long.MAX_VALUE) {
      return;
    }
    synchronized (this) {
      unflushedRecords += records;
      if (unflushedRecords >= settings.flushMessages() || settings.flushMs() == 0) {
        demanded = queue();
      } else if (settings.flushMs() < (timer == null ? Long.MAX_VALUE : timerMs)) {
        cancelTimer();
        timerMs = settings.flushMs();
        timer = context.clock().schedule(settings.flushMs(), this::queue);
      }
    }
  }

  /**
   * Fails with an {@link IOException} if the sync does. Asking again helps only if that one never
   * reached the disk, as when a file could not be opened.
   */
  CompletableFuture<Void> whenFlushed() {
    if (demanded.isCompletedExceptionally()) {
      synchronized (this) {
        demanded = queue();
      }
    }
    return demanded;
  }

  synchronized CompletableFuture<Void> queue() {
    cancelTimer();
    unflushedRecords = 0;
    CompletableFuture<Void> outcome = queued;
    if (outcome == null) {
      var next = new CompletableFuture<Void>();
      queued = outcome = next;
      context.background().execute(() -> flush(next));
    }
    return outcome;
  }

  private void flush(CompletableFuture<Void> outcome) {
    try {
      synchronized (log.fileWork) {
        synchronized (this) {
          queued = null;
        }
        log.withFiles(() -> sync(log.view()));
      }
      isFailing = false;
      outcome.complete(null);
    } catch (IOException e) {
      // A log that has been closed or cut meanwhile is no news, and the owner of one that has
      // failed reports that.
      if (!isFailing
          && !log.hasFailed()
          && !(e instanceof ClosedChannelException || e instanceof RetiredFileException)) {
        isFailing = true;
        LOG.error("Cannot sync {}: {}", log.folder().path(), e.toString());
      }
      outcome.completeExceptionally(e);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A segment that has moved is another object.
  private void sync(LogView view) throws IOException {
    for (Segment segment : view.segmentsFrom(syncedOffset)) {
      if (!segment.isSummarized()) {
        segment.syncRecords();
      }
    }
    if (view.active() != lastWithSyncedName || syncedOffset == NOTHING) {
      log.folder().syncIdentity();
      lastWithSyncedName = view.active();
    }
    syncedOffset = view.endOffset();
  }

  /** The log has been cut, so offsets that were synced will be written again. */
  void forgetProgress() {
    syncedOffset = NOTHING;
  }

  synchronized void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
