package dev.odradek.replica.follow;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.Truncation;
import dev.odradek.log.Upkeep;
import dev.odradek.log.state.EpochHistory;
import dev.odradek.platform.Backoff;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.Partition;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's copying during one leader epoch: what to ask for, and what to make of the answer.
 */
final class Follower {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
  private static final long QUIET_MS = 10_000;

  private final Partition partition;
  private final PartitionLog log;
  private final int epoch;
  private final Fetchers.Shared shared;
  private final Runnable onReady;
  private final Backoff backoff = new Backoff(QUIET_MS);
  private volatile CompletableFuture<?> pause = completedFuture(null);
  private volatile long restUntilMs = Long.MIN_VALUE;
  private volatile FetchPartition asked = new FetchPartition();

  Follower(Partition partition, Fetchers.Shared shared, Runnable onReady) {
    this.partition = partition;
    this.shared = shared;
    this.onReady = onReady;
    log = partition.log();
    epoch = partition.leaderEpoch();
    pauseUntil(CompletableFuture.allOf(partition.whenUnpaused(), log.whenFlushed()));
  }

  Partition partition() {
    return partition;
  }

  int epoch() {
    return epoch;
  }

  /**
   * When it can be fetched. During a pause that is not known, and it says so when the pause ends.
   */
  long readyMs(long nowMs) {
    if (!pause.isDone()) {
      return Long.MAX_VALUE;
    }
    // The next fetch is the acknowledgement, so a sync that failed has to succeed first.
    CompletableFuture<Void> flushed = log.whenFlushed();
    if (!flushed.isDone() || flushed.isCompletedExceptionally()) {
      return nowMs + Backoff.LONGEST_MS;
    }
    // The rate may be raised meanwhile.
    long throttledMs =
        partition.throttlesReceiving()
            ? Math.min(shared.throttle().waitMs(), Backoff.LONGEST_MS)
            : 0;
    return Math.max(restUntilMs, nowMs + throttledMs);
  }

  /** Gives the partition's part of a fetch, and notes it for when the answer comes. */
  FetchPartition ask() {
    asked = position();
    return asked;
  }

  /** The answer to a fetch on a connection that has been given up can come after a later one's. */
  private boolean isWhereItAsked() {
    FetchPartition now = position();
    return now.fetchOffset() == asked.fetchOffset()
        && now.lastFetchedEpoch() == asked.lastFetchedEpoch();
  }

  private FetchPartition position() {
    LogView view = log.view();
    return new FetchPartition()
        .partition(partition.name().partition())
        .currentLeaderEpoch(epoch)
        .fetchOffset(view.endOffset())
        // A power cut may have taken the epochs of deleted records, and an empty log cannot
        // diverge.
        .lastFetchedEpoch(
            view.endOffset() == view.startOffset()
                ? EpochHistory.NO_EPOCH
                : log.epochAt(view.endOffset() - 1))
        .logStartOffset(view.startOffset())
        .partitionMaxBytes(shared.settings().partitionMaxBytes());
  }

  /**
   * Borrows the answer, and returns whether it had records. One from a former leader is dropped.
   */
  boolean take(PartitionData data) {
    ByteBuf records =
        data.records() instanceof BufferedRecords buffered
            ? buffered.buffer()
            : Unpooled.EMPTY_BUFFER;
    try {
      if (!partition.whileFollowing(epoch, () -> apply(data, records))) {
        rest("its role has changed");
      }
    } catch (IOException e) {
      rest(String.valueOf(e.getMessage()));
    }
    if (partition.throttlesReceiving()) {
      shared.throttle().spend(records.readableBytes());
    }
    return records.isReadable();
  }

  private void apply(PartitionData data, ByteBuf records) throws IOException {
    if (!isWhereItAsked()) {
      return;
    }
    var diverging = data.divergingEpoch();
    if (data.errorCode() == OFFSET_OUT_OF_RANGE && data.logStartOffset() >= 0) {
      repair(() -> new Truncation(log).restartAt(data.logStartOffset()));
    } else if (data.errorCode() != NONE) {
      throw new IOException("its leader answers " + data.errorCode());
    } else if (diverging.endOffset() >= 0) {
      // If that epoch is not among ours, the next fetch asks about the one before it.
      cutFrom(Math.min(diverging.endOffset(), log.endOfEpoch(diverging.epoch()).endOffset()));
    } else if (append(records)) {
      backoff.reset();
      long startOffset = Math.min(data.logStartOffset(), log.view().endOffset());
      if (startOffset > log.view().startOffset()) {
        // First, as the leader cannot tell whether what lies below diverges.
        moveStartTo(startOffset);
      } else {
        log.advanceHighWatermark(data.highWatermark());
        partition.noteHeldByAll(data.lastStableOffset()); // Followers get that in its place.
        pauseUntil(log.whenFlushed());
      }
    }
  }

  /** Returns false if the log needs work before it can take them all. */
  private boolean append(ByteBuf records) throws IOException {
    for (int at = records.readerIndex(); at < records.writerIndex(); ) {
      var batch = new BatchView(records, at);
      check(batch, records.writerIndex() - at);
      LogView view = log.view();
      if (batch.baseOffset() < view.endOffset() && view.active() != null) {
        cutFrom(Math.max(batch.baseOffset(), view.startOffset()));
        return false;
      }
      if (log.isOutOfReach(batch) && log.upkeep().marks().gapsUntil() < batch.baseOffset()) {
        long offset = batch.baseOffset();
        repair(() -> log.upkeep().allowGapUntil(offset));
        return false;
      }
      log.appendCopy(batch, partition.settings().log());
      at += batch.sizeBytes();
    }
    return true;
  }

  private void check(BatchView batch, int leftBytes) throws IOException {
    if (leftBytes < BatchView.HEADER_BYTES
        || batch.sizeBytes() < BatchView.HEADER_BYTES
        || batch.sizeBytes() > leftBytes
        || batch.magic() != BatchView.MAGIC
        || !batch.checksumHolds()
        || batch.lastOffset() < log.view().endOffset()) {
      throw new IOException(
          "its leader's batch at offset " + log.view().endOffset() + " is damaged");
    }
    if (batch.leaderEpoch() > epoch) {
      throw new IOException("its leader sent a batch of the later epoch " + batch.leaderEpoch());
    }
  }

  private void cutFrom(long offset) {
    LOG.debug("Cutting {} from offset {} to {}", partition.name(), log.view().endOffset(), offset);
    repair(() -> new Truncation(log).cutFrom(offset));
  }

  private void repair(Upkeep.Task task) {
    var done = new CompletableFuture<Void>();
    partition.pauseFor(done);
    runAside(task, e -> shared.replicas().giveUpOn(partition, e), done);
  }

  /** It hides only what the leader has deleted, so the role may change meanwhile. */
  private void moveStartTo(long offset) {
    runAside(
        () -> {
          log.upkeep().deleteRecordsBefore(offset);
          pauseUntil(log.whenFlushed());
        },
        e -> rest(e.toString()),
        new CompletableFuture<>());
  }

  private void runAside(
      Upkeep.Task task, Consumer<Exception> onFailure, CompletableFuture<Void> done) {
    pauseUntil(done);
    shared
        .repairs()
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

  void rest(String reason) {
    long restMs = backoff.nextMs();
    if (backoff.isNews() && shared.complaints().isDue()) {
      LOG.warn(
          "Cannot copy {}, and perhaps others, and will keep trying: {}", partition.name(), reason);
    }
    restUntilMs = shared.clock().monotonicMs() + restMs;
  }
}
