package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;

import dev.odradek.log.segment.Extent;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.state.EpochHistory;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.log.state.Producer;
import dev.odradek.log.state.Producers;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's log.
 *
 * <p>Two locks: the log's own covers appends and is never held across a sync; {@code fileWork}
 * keeps slow work on the folder in single file, and is taken first.
 */
public final class PartitionLog {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionLog.class);

  private final LogContext context;
  private final PartitionFolder folder;
  private final EpochHistory epochs;
  private final Producers producers;
  private final Object fileWork = new Object();
  private volatile LogView view;
  private long activeSinceMs;
  private double jitterShare = ThreadLocalRandom.current().nextDouble();
  private @Nullable Checkpoint pendingCheckpoint;
  private boolean closed;

  /** Opens the log in an existing folder, recovering it if need be. */
  public PartitionLog(LogContext context, PartitionFolder folder) throws IOException {
    this.context = context;
    this.folder = folder;
    LogRecovery.Recovered recovered = new LogRecovery(context, folder).recover();
    view = recovered.view();
    epochs = recovered.epochs();
    producers = recovered.producers();
    activeSinceMs = context.clock().monotonicMs();
  }

  public LogView view() {
    return view;
  }

  /** Borrows a validated batch, and writes its offset and epoch into it. */
  public synchronized Appended append(BatchView batch, int leaderEpoch, LogSettings settings)
      throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (batch.sizeBytes() > settings.segmentBytes()) {
      return Appended.refused(RECORD_LIST_TOO_LARGE);
    }
    long offset = view.endOffset();
    if (batch.hasProducerId()) {
      Producer.Batch original = producers.originalOf(batch);
      if (original != null) {
        return new Appended(
            NONE, original.baseOffset(), original.lastOffset() + 1, original.timestamp());
      }
      ErrorCode error = producers.check(batch, offset);
      if (error != NONE) {
        return Appended.refused(error);
      }
    }
    batch.assignPosition(offset, leaderEpoch);
    segmentFor(batch, settings).append(batch, settings.indexIntervalBytes());
    epochs.begin(leaderEpoch, offset);
    producers.record(batch);
    long nextOffset = batch.lastOffset() + 1;
    view = new LogView(view.startOffset(), view.highWatermark(), nextOffset, view.segments());
    return new Appended(NONE, offset, nextOffset, batch.maxTimestamp());
  }

  private Segment segmentFor(BatchView batch, LogSettings settings) {
    List<Segment> segments = view.segments();
    if (segments.isEmpty()) {
      return roll();
    }
    Segment active = segments.get(segments.size() - 1);
    return isFull(active, batch, settings) ? roll() : active;
  }

  private boolean isFull(Segment active, BatchView batch, LogSettings settings) {
    Extent extent = active.extent();
    long ageMs =
        extent.firstTimestamp() < 0
            ? context.clock().monotonicMs() - activeSinceMs
            : batch.maxTimestamp() - extent.firstTimestamp();
    long jitterMs =
        (long) (jitterShare * Math.min(settings.segmentJitterMs(), settings.segmentMs()));
    return extent.sizeBytes() > 0
        && ((long) extent.sizeBytes() + batch.sizeBytes() > settings.segmentBytes()
            || ageMs > settings.segmentMs() - jitterMs
            || active.isIndexFull(settings.indexBytes())
            // An index entry holds an offset as an int, counted from the segment's base.
            || batch.lastOffset() - active.baseOffset() > Integer.MAX_VALUE);
  }

  private Segment roll() {
    if (!view.segments().isEmpty()) {
      // A later checkpoint covers an earlier one, so a slow disk queues no more than one.
      boolean isScheduled = pendingCheckpoint != null;
      pendingCheckpoint = checkpoint();
      if (!isScheduled) {
        context.background().execute(this::writePendingCheckpoint);
      }
    }
    var segment = new Segment(context.files(), folder.path(), view.endOffset());
    List<Segment> segments = new ArrayList<>(view.segments());
    segments.add(segment);
    view = new LogView(view.startOffset(), view.highWatermark(), view.endOffset(), segments);
    activeSinceMs = context.clock().monotonicMs();
    jitterShare = ThreadLocalRandom.current().nextDouble();
    return segment;
  }

  private Checkpoint checkpoint() {
    return new Checkpoint(
        view.endOffset(), view.segments(), producers.toSnapshot(), epochs.toBytes());
  }

  private void writePendingCheckpoint() {
    synchronized (fileWork) {
      Checkpoint checkpoint;
      synchronized (this) {
        checkpoint = closed ? null : pendingCheckpoint;
        pendingCheckpoint = null;
      }
      try {
        if (checkpoint != null) {
          checkpoint.write(folder);
        }
      } catch (IOException e) {
        LOG.warn("Could not sync {}; the next roll tries again: {}", folder.path(), e.toString());
      }
    }
  }

  /** Returns whether it moved. It never goes back, or past the end. */
  public synchronized boolean advanceHighWatermark(long offset) {
    long highWatermark = Math.min(offset, view.endOffset());
    if (highWatermark <= view.highWatermark()) {
      return false;
    }
    view = new LogView(view.startOffset(), highWatermark, view.endOffset(), view.segments());
    return true;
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

  /** Syncs everything, so that the next start reads no segment. */
  public void close() throws IOException {
    synchronized (fileWork) {
      Checkpoint last;
      synchronized (this) {
        boolean isSaved = closed || view.segments().stream().allMatch(Segment::isSummarized);
        last = isSaved ? null : checkpoint();
        closed = true;
      }
      try {
        if (last != null) {
          last.write(folder);
        }
      } finally {
        abandon();
      }
    }
  }

  /** Closes without writing anything. */
  public void abandon() {
    synchronized (fileWork) {
      synchronized (this) {
        closed = true;
      }
      view.segments().forEach(Segment::close);
    }
  }
}
