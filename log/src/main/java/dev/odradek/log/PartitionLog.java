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
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
 *   <li>The monitor of {@link FsyncGuard}, the file lock, serializes fsyncs and changes to the
 *       partition's directory.
 *   <li>This object's monitor, the append lock, guards appends, the producer state, the leader
 *       epochs and the high watermark. It is never held across an fsync.
 * </ol>
 *
 * <p>An append only reaches the page cache. {@link LogFlusher} and {@link CheckpointWriter} make it
 * durable, and {@link FsyncGuard} stops the log for good if an fsync fails.
 */
public final class PartitionLog {
  /** A read of one view. It must be safe to repeat on a newer view. */
  public interface ViewReader<T> {
    T read(LogView view) throws IOException;
  }

  final FsyncGuard fsyncGuard;
  final CheckpointWriter checkpoints;
  private final LogResources resources;
  private LeaderEpochCache epochs;
  private ProducerStateManager producers;
  private final LogFlusher flusher;
  private final LogMaintenance maintenance;
  final RollPolicy rollPolicy;
  private volatile PartitionDir dir;
  private volatile LogView view;
  private volatile long checkpointedHighWatermark;
  private volatile boolean closed;

  /** Opens the log in an existing directory, recovering it if need be. */
  public PartitionLog(LogResources resources, PartitionDir dir) throws IOException {
    this(resources, dir, new LogRecovery(resources, dir).recover());
  }

  /** Creates the directory, and an empty log in it. */
  public static PartitionLog create(LogResources resources, PartitionDir dir, Uuid topicId)
      throws IOException {
    dir.create(topicId);
    return new PartitionLog(resources, dir, new LogRecovery(resources, dir).empty());
  }

  private PartitionLog(LogResources resources, PartitionDir dir, LogRecovery.Recovered recovered) {
    this.resources = resources;
    this.dir = dir;
    epochs = recovered.epochs();
    producers = recovered.producers();
    view = withFirstUnstableOffset(recovered.view());
    fsyncGuard = new FsyncGuard(this, resources.background());
    checkpoints = new CheckpointWriter(this, resources.background());
    flusher = new LogFlusher(this, resources, view);
    maintenance = new LogMaintenance(this, resources, recovered.marks());
    rollPolicy = new RollPolicy(resources);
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

  /** Returns true if an fsync has failed, after which the log accepts no change. */
  public boolean hasFailed() {
    return fsyncGuard.hasFailed();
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
            NONE, original.baseOffset(), original.lastOffset() + 1, original.timestamp(), true);
      }
      ErrorCode error = producers.validate(batch, verificationGuard.forLeaderEpoch(leaderEpoch));
      if (error != NONE) {
        return AppendResult.rejected(error);
      }
    }
    return appendAtEnd(batch, leaderEpoch, config);
  }

  /**
   * Appends a transaction marker as the leader, unless its producer epoch or coordinator is fenced.
   */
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
    resources.recordTimes().onAppend(dir, offset);
    write(batch, config);
    return new AppendResult(NONE, offset, view.logEndOffset(), batch.maxTimestamp(), false);
  }

  /**
   * Borrows a batch that already has its offset and leader epoch, and appends it without checking
   * its producer. Compaction on the leader may have left a gap before it. In a log with no segment
   * it may also begin below the log end offset, because the leader's log start offset can fall
   * inside a batch.
   */
  public synchronized void appendAsFollower(BatchView batch, LogConfig config) throws IOException {
    write(batch, config);
  }

  private void write(BatchView batch, LogConfig config) throws IOException {
    checkOpen();
    LogSegment active = view.activeSegment();
    if (overflowsOffsetIndex(batch)
        || (active == null && batch.baseOffset() < view.logEndOffset())) {
      active = roll(batch.baseOffset());
    } else if (active == null || rollPolicy.shouldRoll(dir, active, batch, config)) {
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
    return fsyncGuard.whenFailed();
  }

  /** Starts a new active segment, and has the old one checkpointed in the background. */
  synchronized LogSegment roll(long baseOffset) {
    if (view.activeSegment() != null) {
      checkpoints.schedule();
    }
    var segment = new LogSegment(resources.files(), dir.path(), baseOffset);
    List<LogSegment> segments = new ArrayList<>(view.segments());
    segments.add(segment);
    view = viewOf(view.logStartOffset(), view.highWatermark(), view.logEndOffset(), segments);
    rollPolicy.onRoll();
    return segment;
  }

  synchronized RecoveryCheckpoint captureCheckpoint() {
    return new RecoveryCheckpoint(
        view.logEndOffset(), ProducerSnapshot.of(producers), epochs.toBytes());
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

  /** Replaces the log's state with what a truncation has left. The caller holds the file lock. */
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
    checkpoints.discardPending();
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

  /**
   * Returns true if the batch's producer has already written its first sequence number in this
   * epoch.
   */
  synchronized boolean isBehindItsProducer(BatchView batch) {
    ProducerStateEntry producer = producers.find(batch.producerId());
    // Sequence numbers wrap at 31 bits, and the shift gives their difference its sign.
    return producer.epoch() == batch.producerEpoch()
        && (batch.baseSequence() - producer.lastBatch().lastSequence()) << 1 <= 0;
  }

  /** Returns the state of a producer. That of an unknown one is empty, with epoch -1. */
  public synchronized ProducerStateEntry producer(long producerId) {
    return producers.find(producerId);
  }

  public boolean hasOpenTransaction(long producerId, short producerEpoch) {
    return producer(producerId).isInTransactionAt(producerEpoch);
  }

  /** Notes that a batch for which the guard was taken has not opened its transaction. */
  public synchronized void onFirstWriteRejected(
      BatchView batch, VerificationGuard verificationGuard) {
    if (verificationGuard.leaderEpoch() == epochs.latestEpoch()) {
      producers.onFirstWriteRejected(batch, verificationGuard, resources.clock().wallMs());
    }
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

  /** Throws if the log is closed or an fsync has failed. */
  void checkOpen() throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    fsyncGuard.checkNotFailed();
  }

  /** Fsyncs and checkpoints everything, so that the next start reads no segment. */
  public void close() throws IOException {
    boolean wasOpen = stopAppends();
    maintenance.awaitIdle();
    synchronized (fsyncGuard) {
      try {
        fsyncGuard.checkNotFailed();
        if (wasOpen && !view.segments().stream().allMatch(LogSegment::isSummarized)) {
          captureCheckpoint().write(dir, view.segments());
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
    synchronized (fsyncGuard) {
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
