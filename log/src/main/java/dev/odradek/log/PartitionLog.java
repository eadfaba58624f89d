package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;

import dev.odradek.log.file.RetiredFileException;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.state.EpochHistory;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.log.state.Evicted;
import dev.odradek.log.state.Producer;
import dev.odradek.log.state.ProducerSnapshot;
import dev.odradek.log.state.Producers;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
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
 * <p>Three locks, taken in this order. {@link Upkeep} is held, perhaps for minutes, by whoever
 * removes or replaces segments. {@code fileWork} keeps syncs and changes to the folder in single
 * file. The log's own covers appends, and is never held across a sync.
 *
 * <p>A failed sync is final. The log then takes no change and writes no summary, so that the next
 * start checks all that the sync was to cover.
 */
public final class PartitionLog {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionLog.class);

  /** Reads from one view. It may be run again on another. */
  public interface Reading<T> {
    T from(LogView view) throws IOException;
  }

  final Object fileWork = new Object();
  private final LogContext context;
  private EpochHistory epochs;
  private Producers producers;
  private final Flusher flusher;
  private final Upkeep upkeep;
  final RollPolicy rollPolicy;
  private final CompletableFuture<IOException> failed = new CompletableFuture<>();
  private volatile @Nullable IOException failure;
  private volatile PartitionFolder folder;
  private volatile LogView view;
  private volatile long recalledCommittedOffset;
  private volatile boolean closed;
  private @Nullable Checkpoint pendingCheckpoint;

  /** Opens the log in an existing folder, recovering it if need be. */
  public PartitionLog(LogContext context, PartitionFolder folder) throws IOException {
    this.context = context;
    this.folder = folder;
    LogRecovery.Recovered recovered = new LogRecovery(context, folder).recover();
    epochs = recovered.epochs();
    producers = recovered.producers();
    view = settled(recovered.view());
    flusher = new Flusher(this, context, view);
    upkeep = new Upkeep(this, context, recovered.marks());
    rollPolicy = new RollPolicy(context.clock());
  }

  private LogView settled(LogView bounds) {
    return viewOf(
        bounds.startOffset(), bounds.highWatermark(), bounds.endOffset(), bounds.segments());
  }

  private LogView viewOf(
      long startOffset, long highWatermark, long endOffset, List<Segment> segments) {
    return new LogView(
        startOffset, highWatermark, endOffset, producers.settleBelow(highWatermark), segments);
  }

  public LogView view() {
    return view;
  }

  public PartitionFolder folder() {
    return folder;
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  public boolean isClosed() {
    return closed;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  /** Starts again whenever a segment is deleted or replaced under the reader. */
  @SuppressWarnings("ReferenceEquality") // Views share their list until a segment comes or goes.
  public <T> T read(Reading<T> reading) throws IOException {
    while (true) {
      LogView taken = view;
      try {
        return reading.from(taken);
      } catch (RetiredFileException e) {
        if (taken.segments() == view.segments()) {
          throw e;
        }
      }
    }
  }

  /** Borrows a validated batch, and writes its offset and epoch into it. */
  public synchronized Appended append(
      BatchView batch, Clearance clearance, int leaderEpoch, LogSettings settings)
      throws IOException {
    checkOpen();
    if (batch.sizeBytes() > settings.segmentBytes()) {
      return Appended.refused(RECORD_LIST_TOO_LARGE);
    }
    if (batch.hasProducerId()) {
      Producer.Batch original = producers.originalOf(batch);
      if (original != null) {
        return new Appended(
            NONE, original.baseOffset(), original.lastOffset() + 1, original.timestamp());
      }
      ErrorCode error = producers.check(batch, clearance.in(leaderEpoch));
      if (error != NONE) {
        return Appended.refused(error);
      }
    }
    return appendAtEnd(batch, leaderEpoch, settings);
  }

  public synchronized Appended append(Marker marker, int leaderEpoch, LogSettings settings)
      throws IOException {
    ErrorCode error = producers.check(marker);
    return error == NONE
        ? appendAtEnd(marker.toBatch(context.clock().wallMs()), leaderEpoch, settings)
        : Appended.refused(error);
  }

  private Appended appendAtEnd(BatchView batch, int leaderEpoch, LogSettings settings)
      throws IOException {
    long offset = view.endOffset();
    batch.assignPosition(offset, leaderEpoch);
    appendCopy(batch, settings);
    return new Appended(NONE, offset, view.endOffset(), batch.maxTimestamp());
  }

  /**
   * Borrows a batch that has its offset and epoch. Compaction may have left a gap before it. In a
   * log with no segment it may also begin below the end, as a log's start can fall inside a batch.
   */
  public synchronized void appendCopy(BatchView batch, LogSettings settings) throws IOException {
    checkOpen();
    Segment active = view.active();
    if (isOutOfReach(batch) || (active == null && batch.baseOffset() < view.endOffset())) {
      active = roll(batch.baseOffset());
    } else if (active == null || rollPolicy.isDue(active, batch, settings)) {
      active = roll(view.endOffset());
    }
    active.append(batch, producers.abortedBy(batch), settings.indexIntervalBytes());
    if (batch.leaderEpoch() < epochs.latestEpoch()) {
      epochs.forgetFrom(view.endOffset()); // It has led meanwhile, and written nothing.
    }
    epochs.begin(batch.leaderEpoch(), batch.baseOffset());
    producers.record(batch, context.clock().wallMs());
    view =
        viewOf(view.startOffset(), view.highWatermark(), batch.lastOffset() + 1, view.segments());
    flusher.noteAppend(batch.recordCount(), settings);
  }

  /**
   * Whether no segment that joins the last could index the batch. See {@link Upkeep#allowGapUntil}.
   */
  public boolean isOutOfReach(BatchView batch) {
    return batch.lastOffset() - view.endOffset() > Integer.MAX_VALUE;
  }

  /** Completes when the syncs that the settings demand are done, or fails with their reason. */
  public CompletableFuture<Void> whenFlushed() {
    return flusher.whenFlushed();
  }

  /** Syncs all that has been appended so far. Callers who come together share one future. */
  public CompletableFuture<Void> flush() {
    return flusher.queue();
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
  void withFiles(Upkeep.Task task) throws IOException {
    synchronized (fileWork) {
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
    synchronized (fileWork) {
      if (failure != null || closed) {
        return;
      }
      failure = cause;
      folder.markSyncFailed();
    }
    context.background().execute(() -> failed.complete(cause));
  }

  synchronized Segment roll(long baseOffset) {
    if (view.active() != null) {
      scheduleCheckpoint();
    }
    var segment = new Segment(context.files(), folder.path(), baseOffset);
    List<Segment> segments = new ArrayList<>(view.segments());
    segments.add(segment);
    view = viewOf(view.startOffset(), view.highWatermark(), view.endOffset(), segments);
    rollPolicy.noteRoll();
    return segment;
  }

  /** A later checkpoint covers an earlier one, so a slow disk queues no more than one. */
  synchronized void scheduleCheckpoint() {
    boolean isScheduled = pendingCheckpoint != null;
    pendingCheckpoint = checkpoint();
    if (!isScheduled) {
      context.background().execute(this::writePendingCheckpoint);
    }
  }

  private synchronized Checkpoint checkpoint() {
    return new Checkpoint(view.endOffset(), ProducerSnapshot.of(producers), epochs.toBytes());
  }

  void writePendingCheckpoint() {
    synchronized (fileWork) {
      Checkpoint checkpoint;
      synchronized (this) {
        checkpoint = closed ? null : pendingCheckpoint;
        pendingCheckpoint = null;
      }
      try {
        if (checkpoint != null) {
          withFiles(() -> checkpoint.write(folder, view.segments()));
        }
      } catch (IOException e) {
        if (failure == null) {
          LOG.warn(
              "Could not checkpoint {}; the next roll tries again: {}",
              folder.path(),
              e.toString());
        }
      }
    }
  }

  /** Puts others in the place of some segments, which the caller then closes. */
  synchronized void replace(List<Segment> gone, List<Segment> heirs, PartitionFolder home)
      throws IOException {
    checkOpen();
    List<Segment> segments = new ArrayList<>(view.segments());
    int first = gone.isEmpty() ? 0 : segments.indexOf(gone.get(0));
    segments.subList(first, first + gone.size()).clear();
    segments.addAll(first, heirs);
    view = viewOf(view.startOffset(), view.highWatermark(), view.endOffset(), segments);
    folder = home;
  }

  /** Goes on from what a truncation has left. The caller holds {@code fileWork}. */
  synchronized void restart(LogView left, EpochHistory leftEpochs, Producers leftProducers) {
    epochs = leftEpochs;
    producers.release();
    producers = leftProducers.within(context.producers());
    if (closed) {
      producers.release();
    }
    view = settled(left);
    recalledCommittedOffset = Math.min(recalledCommittedOffset, left.endOffset());
    pendingCheckpoint = null;
    flusher.forgetProgress();
  }

  synchronized void advanceStart(long offset) {
    if (offset > view.startOffset()) {
      view =
          viewOf(offset, Math.max(offset, view.highWatermark()), view.endOffset(), view.segments());
      epochs.forgetBefore(offset);
    }
  }

  /** Returns whether it moved. It never goes back, or past the end. */
  public synchronized boolean advanceHighWatermark(long offset) {
    long highWatermark = Math.min(offset, view.endOffset());
    if (highWatermark <= view.highWatermark()) {
      return false;
    }
    view = viewOf(view.startOffset(), highWatermark, view.endOffset(), view.segments());
    return true;
  }

  /** Takes the high watermark that the log had some time before a crash. */
  public void recallCommitted(long offset) {
    recalledCommittedOffset = Math.min(offset, view.endOffset());
  }

  /** The high watermark, or the one that has been recalled if that is higher. */
  public long everCommittedOffset() {
    return Math.max(view.highWatermark(), recalledCommittedOffset);
  }

  public synchronized List<Producer> producers() {
    return producers.all();
  }

  public synchronized Evicted evictedProducers() {
    return producers.evicted();
  }

  public synchronized boolean hasOpenTransaction(long producerId, short producerEpoch) {
    Producer producer = producers.find(producerId);
    return producer.isInTransaction() && producer.epoch() == producerEpoch;
  }

  public synchronized void forgetProducersIdleFor(long idleMs) {
    producers.forgetUnusedSince(context.clock().wallMs() - idleMs);
  }

  /** A new leader calls this before it appends. */
  public synchronized void beginEpoch(int leaderEpoch) {
    epochs.begin(leaderEpoch, view.endOffset());
  }

  public synchronized int latestEpoch() {
    return epochs.latestEpoch();
  }

  public synchronized int epochAt(long offset) {
    return epochs.epochAt(offset);
  }

  public synchronized EpochEnd endOfEpoch(int leaderEpoch) {
    return epochs.endOf(leaderEpoch, view.endOffset());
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
    upkeep.awaitIdle();
    synchronized (fileWork) {
      try {
        checkNotFailed();
        if (wasOpen && !view.segments().stream().allMatch(Segment::isSummarized)) {
          checkpoint().write(folder, view.segments());
        }
      } catch (SyncFailedException e) {
        folder.markSyncFailed();
        throw e;
      } finally {
        abandon();
      }
    }
  }

  /** Closes without writing anything. Upkeep that is under way stops at its next step. */
  public void abandon() {
    stopAppends();
    synchronized (fileWork) {
      view.segments().forEach(Segment::close);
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
