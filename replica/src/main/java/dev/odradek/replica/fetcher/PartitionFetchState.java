package dev.odradek.replica.fetcher;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.LogMaintenance;
import dev.odradek.log.LogTruncation;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Backoff;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.LeaderEpochTruncation;
import dev.odradek.replica.Partition;
import dev.odradek.replica.read.FetchTarget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A follower's replication of one partition during one leader epoch: it builds the partition's part
 * of each fetch, and applies the leader's response to the log. A log that diverges is truncated as
 * {@link LeaderEpochTruncation} describes.
 */
final class PartitionFetchState {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFetchState.class);
  private static final long WARN_AFTER_MS = 10_000;

  private final Partition partition;
  private final PartitionLog log;
  private final int leaderEpoch;
  private final ReplicaFetcherManager.Shared shared;
  private final Runnable onReady;
  private final Backoff backoff = new Backoff(WARN_AFTER_MS);
  private volatile CompletableFuture<?> pause = completedFuture(null);
  private volatile long backoffUntilMs = Long.MIN_VALUE;
  private volatile FetchPartition requested = new FetchPartition();

  PartitionFetchState(Partition partition, ReplicaFetcherManager.Shared shared, Runnable onReady) {
    this.partition = partition;
    this.shared = shared;
    this.onReady = onReady;
    log = partition.log();
    leaderEpoch = partition.leaderEpoch();
    pauseUntil(CompletableFuture.allOf(partition.whenResumed(), log.whenFlushed()));
  }

  Partition partition() {
    return partition;
  }

  int leaderEpoch() {
    return leaderEpoch;
  }

  /**
   * Returns when the partition can next be fetched. During a pause that is unknown, and {@code
   * onReady} runs when the pause ends.
   */
  long readyMs(long nowMs) {
    if (!pause.isDone()) {
      return Long.MAX_VALUE;
    }
    // The next fetch acknowledges the records, so a required flush has to succeed first.
    CompletableFuture<Void> flushed = log.whenFlushed();
    if (!flushed.isDone() || flushed.isCompletedExceptionally()) {
      return nowMs + Backoff.MAX_DELAY_MS;
    }
    // The wait is capped because the rate may be raised meanwhile.
    long throttledMs =
        isThrottled() ? Math.min(shared.throttle().waitMs(), Backoff.MAX_DELAY_MS) : 0;
    return Math.max(backoffUntilMs, nowMs + throttledMs);
  }

  private boolean isThrottled() {
    return partition.config().throttledReplicas().throttlesFetching(partition);
  }

  /** Returns the partition's part of a fetch, and remembers it for the response. */
  FetchPartition buildFetch() {
    requested = position();
    return requested;
  }

  /**
   * Detects a stale response: one from an abandoned connection can arrive after the response to a
   * later fetch.
   */
  private boolean isAtRequestedPosition() {
    FetchPartition current = position();
    return current.fetchOffset() == requested.fetchOffset()
        && current.lastFetchedEpoch() == requested.lastFetchedEpoch();
  }

  private FetchPartition position() {
    LogView view = log.view();
    return new FetchPartition()
        .partition(partition.name().partition())
        .currentLeaderEpoch(leaderEpoch)
        .fetchOffset(view.logEndOffset())
        .lastFetchedEpoch(LeaderEpochTruncation.lastFetchedEpoch(log, view))
        .logStartOffset(view.logStartOffset())
        .highWatermark(reportedHighWatermark(view))
        .partitionMaxBytes(shared.config().partitionMaxBytes());
  }

  /**
   * The leader responds as soon as it can raise the high watermark that a fetch reports (KIP-1166).
   * That costs a round trip for each move, so a follower asks for it only if consumers are sent to
   * it, and once in each leader epoch to learn without a wait whether its log matches.
   */
  private long reportedHighWatermark(LogView view) {
    if (!partition.followerState().matchesLeaderOf(leaderEpoch)) {
      return FetchTarget.UNKNOWN_HIGH_WATERMARK;
    }
    return shared.config().offersFollowerReads()
        ? view.highWatermark()
        : FetchTarget.NO_HIGH_WATERMARK;
  }

  /**
   * Borrows the response and applies it, unless it is from an earlier leader epoch. Returns true if
   * it had records.
   */
  boolean processResponse(PartitionData data) {
    ByteBuf records =
        data.records() instanceof BufferedRecords buffered
            ? buffered.buffer()
            : Unpooled.EMPTY_BUFFER;
    long highWatermark = log.view().highWatermark();
    try {
      if (!partition.whileFollowing(leaderEpoch, () -> apply(data, records))) {
        backOff("its role has changed");
      }
    } catch (IOException e) {
      backOff(String.valueOf(e.getMessage()));
    }
    // Appended records are of no use to a waiting consumer until they are below the high watermark.
    if (log.view().highWatermark() != highWatermark) {
      partition.changeListeners().notifyListeners();
    }
    if (isThrottled()) {
      shared.throttle().record(records.readableBytes());
    }
    return records.isReadable();
  }

  private void apply(PartitionData data, ByteBuf records) throws IOException {
    if (!isAtRequestedPosition()) {
      return;
    }
    var diverging = data.divergingEpoch();
    if (data.errorCode() == OFFSET_OUT_OF_RANGE && data.logStartOffset() >= 0) {
      repair(() -> new LogTruncation(log).truncateFullyAndStartAt(data.logStartOffset()));
    } else if (data.errorCode() != NONE) {
      throw new IOException("its leader answers " + data.errorCode());
    } else if (diverging.endOffset() >= 0) {
      truncateTo(
          LeaderEpochTruncation.truncationOffset(log, diverging.epoch(), diverging.endOffset()));
    } else if (append(records)) {
      backoff.reset();
      partition.followerState().recordLeaderLogStart(data.logStartOffset());
      long startOffset = Math.min(data.logStartOffset(), log.view().logEndOffset());
      if (startOffset > log.view().logStartOffset()) {
        // This comes before the high watermark moves, because the leader cannot tell whether
        // records below its log start offset diverge.
        advanceLogStartTo(startOffset);
      } else {
        log.advanceHighWatermark(data.highWatermark());
        partition.followerState().recordMatch(leaderEpoch);
        // For a follower, the last stable offset's field carries the held-by-all offset.
        partition.updateHeldByAllOffset(data.lastStableOffset());
        pauseUntil(log.whenFlushed());
      }
    }
  }

  /** Appends the batches. Returns false if it stopped because the log has to be repaired first. */
  private boolean append(ByteBuf records) throws IOException {
    for (int at = records.readerIndex(); at < records.writerIndex(); ) {
      var batch = new BatchView(records, at);
      validate(batch, records.writerIndex() - at);
      LogView view = log.view();
      // The leader's batch straddles the log end offset, so it replaces the records that it
      // overlaps.
      if (batch.baseOffset() < view.logEndOffset() && view.activeSegment() != null) {
        truncateTo(Math.max(batch.baseOffset(), view.logStartOffset()));
        return false;
      }
      // Compaction on the leader has left a large gap in the offsets. The log has to record that
      // first, or recovery would take the gap for damage.
      if (log.overflowsOffsetIndex(batch)
          && log.maintenance().marks().gapsUntilOffset() < batch.baseOffset()) {
        long offset = batch.baseOffset();
        repair(() -> log.maintenance().allowGapUntil(offset));
        return false;
      }
      log.appendAsFollower(batch, partition.config().log());
      at += batch.sizeBytes();
    }
    return true;
  }

  private void validate(BatchView batch, int remainingBytes) throws IOException {
    if (remainingBytes < BatchView.HEADER_BYTES
        || batch.sizeBytes() < BatchView.HEADER_BYTES
        || batch.sizeBytes() > remainingBytes
        || batch.magic() != BatchView.MAGIC
        || !batch.isChecksumValid()
        || batch.lastOffset() < log.view().logEndOffset()) {
      throw new IOException(
          "its leader's batch at offset " + log.view().logEndOffset() + " is damaged");
    }
    if (batch.leaderEpoch() > leaderEpoch) {
      throw new IOException("its leader sent a batch of the later epoch " + batch.leaderEpoch());
    }
  }

  private void truncateTo(long offset) {
    LOG.debug(
        "Cutting {} from offset {} to {}", partition.name(), log.view().logEndOffset(), offset);
    repair(() -> new LogTruncation(log).truncateTo(offset));
  }

  /** Pauses the partition while the task runs. If the task fails, the replica goes offline. */
  private void repair(LogMaintenance.Task task) {
    var done = new CompletableFuture<Void>();
    partition.pauseFor(done);
    runOffLoop(task, e -> shared.replicas().markOffline(partition, e), done);
  }

  /**
   * Deletes the records that the leader has deleted. That is right in any role, so only fetching
   * pauses, and the replica may be elected meanwhile.
   */
  private void advanceLogStartTo(long offset) {
    runOffLoop(
        () -> {
          partition.deleteFromLog(offset);
          partition.changeListeners().notifyListeners();
          pauseUntil(log.whenFlushed());
        },
        e -> backOff(e.toString()),
        new CompletableFuture<>());
  }

  private void runOffLoop(
      LogMaintenance.Task task, Consumer<Exception> onFailure, CompletableFuture<Void> done) {
    pauseUntil(done);
    shared
        .repairExecutor()
        .execute(
            () -> {
              try {
                task.run();
              } catch (IOException | RuntimeException e) {
                onFailure.accept(e);
              }
              done.complete(null);
            });
  }

  private void pauseUntil(CompletableFuture<?> work) {
    if (!work.isDone()) {
      pause = work;
      work.whenComplete((done, failure) -> onReady.run());
    }
  }

  void backOff(String reason) {
    long backoffMs = backoff.nextMs();
    if (backoff.shouldLog() && shared.warningLimiter().tryAcquire()) {
      LOG.warn(
          "Cannot copy {}, and perhaps others, and will keep trying: {}", partition.name(), reason);
    }
    backoffUntilMs = shared.clock().monotonicMs() + backoffMs;
  }
}
