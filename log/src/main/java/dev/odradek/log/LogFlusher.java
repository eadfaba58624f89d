package dev.odradek.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.file.RetiredFileException;
import dev.odradek.log.segment.LogSegment;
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
final class LogFlusher {
  private static final Logger LOG = LoggerFactory.getLogger(LogFlusher.class);

  /** As the synced offset: not even the log's folder is known to be on disk. */
  private static final long NOTHING_FLUSHED = -1;

  private final PartitionLog log;
  private final LogResources resources;

  /** The latest sync that an acknowledgement has to wait for. */
  private volatile CompletableFuture<Void> requiredFlush = completedFuture(null);

  private @Nullable CompletableFuture<Void> queuedFlush;
  private Clock.@Nullable Timer timer;
  private long timerMs;
  private long unflushedRecords;
  private volatile boolean isFailing;

  // These two change only under the log's lock on file work.
  private volatile long flushedOffset = NOTHING_FLUSHED;
  private @Nullable LogSegment lastSegmentWithDurableName;

  LogFlusher(PartitionLog log, LogResources resources, LogView recovered) {
    this.log = log;
    this.resources = resources;
    if (recovered.activeSegment() != null
        && recovered.segments().stream().allMatch(LogSegment::isSummarized)) {
      flushedOffset = recovered.logEndOffset();
    }
  }

  long flushedOffset() {
    return flushedOffset;
  }

  void onAppend(int records, LogConfig config) {
    if (config.flushMessages() == Long.MAX_VALUE && config.flushMs() == Long.MAX_VALUE) {
      return;
    }
    synchronized (this) {
      unflushedRecords += records;
      if (unflushedRecords >= config.flushMessages() || config.flushMs() == 0) {
        requiredFlush = requestFlush();
      } else if (config.flushMs() < (timer == null ? Long.MAX_VALUE : timerMs)) {
        cancelTimer();
        timerMs = config.flushMs();
        timer = resources.clock().schedule(config.flushMs(), this::requestFlush);
      }
    }
  }

  /**
   * Fails with an {@link IOException} if the sync does. Asking again helps only if that one never
   * reached the disk, as when a file could not be opened.
   */
  CompletableFuture<Void> whenFlushed() {
    if (requiredFlush.isCompletedExceptionally()) {
      synchronized (this) {
        requiredFlush = requestFlush();
      }
    }
    return requiredFlush;
  }

  synchronized CompletableFuture<Void> requestFlush() {
    cancelTimer();
    unflushedRecords = 0;
    CompletableFuture<Void> outcome = queuedFlush;
    if (outcome == null) {
      var next = new CompletableFuture<Void>();
      queuedFlush = outcome = next;
      resources.background().execute(() -> flush(next));
    }
    return outcome;
  }

  private void flush(CompletableFuture<Void> outcome) {
    try {
      synchronized (log.fileLock) {
        synchronized (this) {
          queuedFlush = null;
        }
        log.withFileLock(() -> fsync(log.view()));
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
        LOG.error("Cannot sync {}: {}", log.dir().path(), e.toString());
      }
      outcome.completeExceptionally(e);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A segment that has moved is another object.
  private void fsync(LogView view) throws IOException {
    for (LogSegment segment : view.segmentsFrom(flushedOffset)) {
      if (!segment.isSummarized()) {
        segment.fsyncLogFile();
      }
    }
    if (view.activeSegment() != lastSegmentWithDurableName || flushedOffset == NOTHING_FLUSHED) {
      log.dir().fsyncTopicIdAndDirectory();
      lastSegmentWithDurableName = view.activeSegment();
    }
    flushedOffset = view.logEndOffset();
  }

  /** The log has been cut, so offsets that were synced will be written again. */
  void resetFlushedOffset() {
    flushedOffset = NOTHING_FLUSHED;
  }

  synchronized void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
