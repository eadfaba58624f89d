package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;

import dev.odradek.log.file.RetiredFileException;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.state.EvictedProducers;
import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;
import dev.odradek.log.state.ProducerSnapshot;
import dev.odradek.log.state.ProducerStateEntry;
import dev.odradek.log.state.ProducerStateManager;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's log.
 *
 * <p>Three locks, taken in this order. {@link LogMaintenance} is held, perhaps for minutes, by
 * whoever removes or replaces segments. {@code fileWork} keeps syncs and changes to the folder in
 * single file. The log's own covers appends, and is never held across a sync.
 *
 * <p>A failed sync is final. The log then takes no change and writes no summary, so that the next
 * start checks all that the sync was to cover.
 */
public final class PartitionLog {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionLog.class);

  /** Reads from one view. It may be run again on another. */
  public interface ViewReader<T> {
    T read(LogView view) throws IOException;
  }

  final Object fileLock = new Object();
  private final LogResources resources;
  private LeaderEpochCache epochs;
  private ProducerStateManager producers;
  private final LogFlusher flusher;
  private final LogMaintenance maintenance;
  final RollPolicy rollPolicy;
  private final CompletableFuture<IOException> failed = new CompletableFuture<>();
  private volatile @Nullable IOException failure;
  private volatile PartitionDir dir;
  private volatile LogView view;
  private volatile long checkpointedHighWatermark;
  private volatile boolean closed;
  private @Nullable RecoveryCheckpoint pendingCheckpoint;

  /** Opens the log in an existing folder, recovering it if need be. */
  public PartitionLog(LogResources resources, PartitionDir dir) throws IOException {
    this.resources = resources;
    this.dir = dir;
    LogRecovery.Recovered recovered = new LogRecovery(resources, dir).recover();
    epochs = recovered.epochs();
    producers = recovered.producers();
    view = withFirstUnstableOffset(recovered.view());
    flusher = new LogFlusher(this, resources, view);
    maintenance = new LogMaintenance(this, resources, recovered.marks());
    rollPolicy = new RollPolicy(resources.clock());
  }

  private LogView withFirstUnstableOffset(LogView bounds) {
    return viewOf(
        bounds.logStartOffset(), bounds.highWatermark(), bounds.logEndOffset(), bounds.segments());
  }

  private LogView viewOf(
      long startOffset, long highWatermark, long endOffset, List<LogSegment> segments) {
    return new LogView(
        startOffset,
        highWatermark,
        endOffset,
        producers.advanceFirstUnstableOffset(highWatermark),
        segments);
  }

  public LogView view() {
    return view;
  }

  public PartitionDir dir() {
    return dir;
  }

  public LogMaintenance maintenance() {
    return maintenance;
  }

  public boolean isClosed() {
    return closed;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  /** Starts again whenever a segment is deleted or replaced under the reader. */
  @SuppressWarnings("ReferenceEquality") // Views share their list until a segment comes or goes.
  public <T> T read(ViewReader<T> reader) throws IOException {
    while (true) {
      LogView taken = view;
      try {
        return reader.read(taken);
      } catch (RetiredFileException e) {
        if (taken.segments() == view.segments()) {
          throw e;
        }
      }
    }
  }

  /** Borrows a validated batch, and writes its offset and epoch into it. */
  public synchronized AppendResult append(
      BatchView batch, VerificationGuard verificationGuard, int leaderEpoch, LogConfig config)
      throws IOException {
    checkOpen();
    if (batch.sizeBytes() > config.segmentBytes()) {
      return AppendResult.rejected(RECORD_LIST_TOO_LARGE);
    }
    if (batch.hasProducerId()) {
      ProducerStateEntry.BatchMetadata original = producers.findDuplicate(batch);
      if (original != null) {
        return new AppendResult(
            NONE, original.baseOffset(), original.lastOffset() + 1, original.timestamp());
      }
      ErrorCode error = producers.validate(batch, verificationGuard.forLeaderEpoch(leaderEpoch));
      if (error != NONE) {
        return AppendResult.rejected(error);
      }
    }
    return appendAtEnd(batch, leaderEpoch, config);
  }

  public synchronized AppendResult append(TxnMarker marker, int leaderEpoch, LogConfig config)
      throws IOException {
    ErrorCode error = producers.validate(marker);
    return error == NONE
        ? appendAtEnd(marker.toBatch(resources.clock().wallMs()), leaderEpoch, config)
        : AppendResult.rejected(error);
  }

  private AppendResult appendAtEnd(BatchView batch, int leaderEpoch, LogConfig config)
      throws IOException {
    long offset = view.logEndOffset();
    batch.assignOffsetAndEpoch(offset, leaderEpoch);
    appendAsFollower(batch, config);
    return new AppendResult(NONE, offset, view.logEndOffset(), batch.maxTimestamp());
  }

  /**
   * Borrows a batch that has its offset and epoch. Compaction may have left a gap before it. In a
   * log with no segment it may also begin below the end, as a log's start can fall inside a batch.
   */
  public synchronized void appendAsFollower(BatchView batch, LogConfig config) throws IOException {
    checkOpen();
    LogSegment active = view.activeSegment();
    if (overflowsOffsetIndex(batch)
        || (active == null && batch.baseOffset() < view.logEndOffset())) {
      active = roll(batch.baseOffset());
    } else if (active == null || rollPolicy.shouldRoll(active, batch, config)) {
      active = roll(view.logEndOffset());
    }
    active.append(batch, producers.txnAbortedBy(batch), config.indexIntervalBytes());
    if (batch.leaderEpoch() < epochs.latestEpoch()) {
      epochs.truncateFromEnd(view.logEndOffset()); // It has led meanwhile, and written nothing.
    }
    epochs.assign(batch.leaderEpoch(), batch.baseOffset());
    producers.update(batch, resources.clock().wallMs());
    view =
        viewOf(
            view.logStartOffset(), view.highWatermark(), batch.lastOffset() + 1, view.segments());
    flusher.onAppend(batch.recordCount(), config);
  }

  /**
   * Whether no segment that joins the last could index the batch. See {@link
   * LogMaintenance#allowGapUntil}.
   */
  public boolean overflowsOffsetIndex(BatchView batch) {
    return batch.lastOffset() - view.logEndOffset() > Integer.MAX_VALUE;
  }

  /** Completes when the syncs that the settings demand are done, or fails with their reason. */
  public CompletableFuture<Void> whenFlushed() {
    return flusher.whenFlushed();
  }

  /** Syncs all that has been appended so far. Callers who come together share one future. */
  public CompletableFuture<Void> flush() {
    return flusher.requestFlush();
  }

  /** The records below this offset survive a power cut. It is -1 while even the folder may not. */
  public long flushedOffset() {
    return flusher.flushedOffset();
  }

  /** Completes with the cause, under none of the log's locks, once a sync has failed. */
  public CompletableFuture<IOException> whenFailed() {
    return failed;
  }

  /**
   * Runs a task that syncs the log's files. The kernel tells only one sync of a failure, so no
   * other may start before that is on record.
   */
  void withFileLock(LogMaintenance.Task task) throws IOException {
    synchronized (fileLock) {
      checkOpen();
      try {
        task.run();
      } catch (SyncFailedException e) {
        fail(e);
        throw e;
      }
    }
  }

  void fail(SyncFailedException cause) {
    synchronized (fileLock) {
      if (failure != null || closed) {
        return;
      }
      failure = cause;
      dir.markFsyncFailed();
    }
    resources.background().execute(() -> failed.complete(cause));
  }

  synchronized LogSegment roll(long baseOffset) {
    if (view.activeSegment() != null) {
      scheduleCheckpoint();
    }
    var segment = new LogSegment(resources.files(), dir.path(), baseOffset);
    List<LogSegment> segments = new ArrayList<>(view.segments());
    segments.add(segment);
    view = viewOf(view.logStartOffset(), view.highWatermark(), view.logEndOffset(), segments);
    rollPolicy.onRoll();
    return segment;
  }

  /** A later checkpoint covers an earlier one, so a slow disk queues no more than one. */
  synchronized void scheduleCheckpoint() {
    boolean isScheduled = pendingCheckpoint != null;
    pendingCheckpoint = checkpoint();
    if (!isScheduled) {
      resources.background().execute(this::writePendingCheckpoint);
    }
  }

  private synchronized RecoveryCheckpoint checkpoint() {
    return new RecoveryCheckpoint(
        view.logEndOffset(), ProducerSnapshot.of(producers), epochs.toBytes());
  }

  void writePendingCheckpoint() {
    synchronized (fileLock) {
      RecoveryCheckpoint checkpoint;
      synchronized (this) {
        checkpoint = closed ? null : pendingCheckpoint;
        pendingCheckpoint = null;
      }
      try {
        if (checkpoint != null) {
          withFileLock(() -> checkpoint.write(dir, view.segments()));
        }
      } catch (IOException e) {
        if (failure == null) {
          LOG.warn(
              "Could not checkpoint {}; the next roll tries again: {}", dir.path(), e.toString());
        }
      }
    }
  }

  /** Puts others in the place of some segments, which the caller then closes. */
  synchronized void replaceSegments(
      List<LogSegment> oldSegments, List<LogSegment> newSegments, PartitionDir newDir)
      throws IOException {
    checkOpen();
    List<LogSegment> segments = new ArrayList<>(view.segments());
    int first = oldSegments.isEmpty() ? 0 : segments.indexOf(oldSegments.get(0));
    segments.subList(first, first + oldSegments.size()).clear();
    segments.addAll(first, newSegments);
    view = viewOf(view.logStartOffset(), view.highWatermark(), view.logEndOffset(), segments);
    dir = newDir;
  }

  /** Goes on from what a truncation has left. The caller holds {@code fileWork}. */
  synchronized void resetAfterTruncation(
      LogView remaining,
      LeaderEpochCache remainingEpochs,
      ProducerStateManager remainingProducers) {
    epochs = remainingEpochs;
    producers.release();
    producers = remainingProducers.chargeTo(resources.producerBudget());
    if (closed) {
      producers.release();
    }
    view = withFirstUnstableOffset(remaining);
    checkpointedHighWatermark = Math.min(checkpointedHighWatermark, remaining.logEndOffset());
    pendingCheckpoint = null;
    flusher.resetFlushedOffset();
  }

  synchronized void advanceLogStartOffset(long offset) {
    if (offset > view.logStartOffset()) {
      view =
          viewOf(
              offset, Math.max(offset, view.highWatermark()), view.logEndOffset(), view.segments());
      epochs.truncateFromStart(offset);
    }
  }

  /** Returns whether it moved. It never goes back, or past the end. */
  public synchronized boolean advanceHighWatermark(long offset) {
    long highWatermark = Math.min(offset, view.logEndOffset());
    if (highWatermark <= view.highWatermark()) {
      return false;
    }
    view = viewOf(view.logStartOffset(), highWatermark, view.logEndOffset(), view.segments());
    return true;
  }

  /** Takes the high watermark that the log had some time before a crash. */
  public void restoreCheckpointedHighWatermark(long offset) {
    checkpointedHighWatermark = Math.min(offset, view.logEndOffset());
  }

  /** The high watermark, or the one that has been recalled if that is higher. */
  public long highestKnownHighWatermark() {
    return Math.max(view.highWatermark(), checkpointedHighWatermark);
  }

  public synchronized List<ProducerStateEntry> producers() {
    return producers.all();
  }

  public synchronized EvictedProducers evictedProducers() {
    return producers.evicted();
  }

  public synchronized boolean hasOpenTransaction(long producerId, short producerEpoch) {
    ProducerStateEntry producer = producers.find(producerId);
    return producer.isInTransaction() && producer.epoch() == producerEpoch;
  }

  public synchronized void expireProducersIdleFor(long idleMs) {
    producers.expireIdleSince(resources.clock().wallMs() - idleMs);
  }

  /** A new leader calls this before it appends. */
  public synchronized void assignEpochStartOffset(int leaderEpoch) {
    epochs.assign(leaderEpoch, view.logEndOffset());
  }

  public synchronized int latestEpoch() {
    return epochs.latestEpoch();
  }

  public synchronized int epochForOffset(long offset) {
    return epochs.epochForOffset(offset);
  }

  public synchronized EpochEndOffset endOffsetForEpoch(int leaderEpoch) {
    return epochs.endOffsetFor(leaderEpoch, view.logEndOffset());
  }

  void checkOpen() throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    checkNotFailed();
  }

  private void checkNotFailed() throws IOException {
    IOException cause = failure;
    if (cause != null) {
      throw new IOException("an earlier sync has failed: " + cause.getMessage(), cause);
    }
  }

  /** Syncs everything, so that the next start reads no segment. */
  public void close() throws IOException {
    boolean wasOpen = stopAppends();
    maintenance.awaitIdle();
    synchronized (fileLock) {
      try {
        checkNotFailed();
        if (wasOpen && !view.segments().stream().allMatch(LogSegment::isSummarized)) {
          checkpoint().write(dir, view.segments());
        }
      } catch (SyncFailedException e) {
        dir.markFsyncFailed();
        throw e;
      } finally {
        closeWithoutFlush();
      }
    }
  }

  /** Closes without writing anything. Upkeep that is under way stops at its next step. */
  public void closeWithoutFlush() {
    stopAppends();
    synchronized (fileLock) {
      view.segments().forEach(LogSegment::close);
    }
  }

  private synchronized boolean stopAppends() {
    boolean wasOpen = !closed;
    closed = true;
    producers.release();
    flusher.cancelTimer();
    return wasOpen;
  }
}
