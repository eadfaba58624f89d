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
 * One partition's log: its segments, producer state and leader epochs. It is the counterpart of
 * Kafka's {@code UnifiedLog}.
 *
 * <p>Each change publishes a new immutable {@link LogView}, which readers use without a lock.
 * Writers use three locks, always taken in this order:
 *
 * <ol>
 *   <li>The lock of {@link LogMaintenance} is held, perhaps for minutes, by whatever removes or
 *       replaces segments.
 *   <li>{@code fileLock} serializes fsyncs and changes to the partition's directory.
 *   <li>This object's monitor, the append lock, guards appends, the producer state, the leader
 *       epochs and the high watermark. It is never held across an fsync.
 * </ol>
 *
 * <p>A failed fsync is final. Linux drops the dirty pages and reports the error only once, so a
 * second fsync would succeed without them, and acknowledged records would silently be missing.
 * After a failure the log therefore accepts no change, not even a duplicate, and writes no summary.
 * It completes {@link #whenFailed} so that its replica goes offline, and leaves a flag file so that
 * the next start validates and rewrites everything that the fsync was to cover.
 */
public final class PartitionLog {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionLog.class);

  /** A read of one view. It must be safe to repeat on a newer view. */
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

  /** Opens the log in an existing directory, recovering it if need be. */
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

  /**
   * Runs the reader on the current view, and again on a newer one whenever a segment is deleted or
   * replaced under it.
   */
  // Views share one list until a segment is added or removed.
  @SuppressWarnings("ReferenceEquality")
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

  /**
   * Appends a producer's batch as the leader. A duplicate is not appended again, and gets the
   * offsets of its original. It borrows the batch, which has been validated, and writes its offset
   * and leader epoch into it.
   */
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
   * Borrows a batch that already has its offset and leader epoch, and appends it without checking
   * its producer. Compaction on the leader may have left a gap before it. In a log with no segment
   * it may also begin below the log end offset, because the leader's log start offset can fall
   * inside a batch.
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
      // This replica was the leader in a later epoch but wrote nothing in it, so that epoch is
      // dropped.
      epochs.truncateFromEnd(view.logEndOffset());
    }
    epochs.assign(batch.leaderEpoch(), batch.baseOffset());
    producers.update(batch, resources.clock().wallMs());
    view =
        viewOf(
            view.logStartOffset(), view.highWatermark(), batch.lastOffset() + 1, view.segments());
    flusher.onAppend(batch.recordCount(), config);
  }

  /**
   * Returns true if the batch is so far past the log end offset that a segment which starts there
   * could not index it. The caller then has to call {@link LogMaintenance#allowGapUntil} first.
   */
  public boolean overflowsOffsetIndex(BatchView batch) {
    return batch.lastOffset() - view.logEndOffset() > Integer.MAX_VALUE;
  }

  /**
   * Completes when the flushes that {@code flush.messages} and {@code flush.ms} require are done,
   * or fails with their error.
   */
  public CompletableFuture<Void> whenFlushed() {
    return flusher.whenFlushed();
  }

  /** Fsyncs all that has been appended so far. Concurrent callers share one fsync. */
  public CompletableFuture<Void> flush() {
    return flusher.requestFlush();
  }

  /**
   * Returns the offset below which records survive a power loss, or -1 while even the directory may
   * not.
   */
  public long flushedOffset() {
    return flusher.flushedOffset();
  }

  /** Completes with the cause once an fsync has failed. None of the log's locks is held then. */
  public CompletableFuture<IOException> whenFailed() {
    return failed;
  }

  /**
   * Runs a task that fsyncs the log's files. The kernel reports a failure to only one fsync, so the
   * lock keeps any other from starting until that failure is recorded.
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

  /**
   * Captures a checkpoint to be written in the background. It replaces one that is still pending,
   * so a slow disk queues no more than one.
   */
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

  /**
   * Publishes a view with the new segments in place of the old ones, which the caller then closes.
   */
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

  /**
   * Replaces the log's state with what a truncation has left. The caller holds {@code fileLock}.
   */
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

  /** Raises the high watermark, at most to the log end offset. Returns true if it moved. */
  public synchronized boolean advanceHighWatermark(long offset) {
    long highWatermark = Math.min(offset, view.logEndOffset());
    if (highWatermark <= view.highWatermark()) {
      return false;
    }
    view = viewOf(view.logStartOffset(), highWatermark, view.logEndOffset(), view.segments());
    return true;
  }

  /**
   * Takes the high watermark that was checkpointed before a crash. Nothing is served because of it:
   * it only tells {@link LogTruncation} which records were committed.
   */
  public void restoreCheckpointedHighWatermark(long offset) {
    checkpointedHighWatermark = Math.min(offset, view.logEndOffset());
  }

  /** Returns the high watermark, or the checkpointed one if that is higher. */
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

  /** Starts a leader epoch at the log end offset. A new leader calls this before it appends. */
  public synchronized void assignEpochStartOffset(int leaderEpoch) {
    epochs.assign(leaderEpoch, view.logEndOffset());
  }

  public synchronized int latestEpoch() {
    return epochs.latestEpoch();
  }

  public synchronized int epochForOffset(long offset) {
    return epochs.epochForOffset(offset);
  }

  /** See {@link LeaderEpochCache#endOffsetFor}. */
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

  /** Fsyncs and checkpoints everything, so that the next start reads no segment. */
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

  /** Closes the log without writing anything. Maintenance in progress stops at its next step. */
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
