package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.INCONSISTENT_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.replica.FollowerPosition;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.ReplicationThrottle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One Fetch request on the leader. It reads its partitions again whenever one changes, until it has
 * {@code minBytes}, something that must not wait, or its time is up.
 */
public final class DelayedFetch {
  private final ReplicaManager replicas;
  private final List<FetchTarget> targets;
  private final FetchParams params;
  private final Executor loop;
  private final CompletableFuture<List<LogReadResult>> result = new CompletableFuture<>();
  private final List<Partition> watched = new ArrayList<>(0);
  private final AtomicBoolean isRetryQueued = new AtomicBoolean();
  private final Runnable watcher = this::onPartitionChanged;
  private Clock.@Nullable Timer timer;

  /**
   * A follower's position is recorded only when its fetch arrives. By a later attempt, it may be
   * out of date.
   */
  private boolean isFirstAttempt = true;

  private long checkRoundSum;
  private long checkRoundSumAtArrival;

  public DelayedFetch(
      ReplicaManager replicas, List<FetchTarget> targets, FetchParams params, Executor loop) {
    this.replicas = replicas;
    this.targets = targets;
    this.params = params;
    this.loop = loop;
  }

  /** Starts to read. The future completes on the event loop, with one result for each target. */
  public CompletableFuture<List<LogReadResult>> start(Clock clock) {
    tryComplete(params.maxWaitMs() <= 0);
    if (!result.isDone()) {
      for (FetchTarget target : targets) {
        Partition partition = replicas.find(target.name());
        if (partition != null) {
          partition.changeListeners().add(watcher);
          watched.add(partition);
        }
      }
      timer = clock.schedule(params.maxWaitMs(), () -> loop.execute(this::forceComplete));
      tryComplete(false); // A partition may have changed before its listener was added.
    }
    return result;
  }

  /** Completes the fetch with whatever is available. */
  public void forceComplete() {
    tryComplete(true);
  }

  private void onPartitionChanged() {
    if (isRetryQueued.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            isRetryQueued.set(false);
            tryComplete(false);
          });
    }
  }

  private void tryComplete(boolean isLast) {
    if (result.isDone()) {
      return;
    }
    List<LogReadResult> all = new ArrayList<>(targets.size());
    boolean mustRespond = isLast;
    long totalBytes = 0;
    checkRoundSum = 0;
    for (FetchTarget target : targets) {
      int remainingBytes =
          (int) Math.max(0, Math.min(target.maxBytes(), params.maxBytes() - totalBytes));
      LogReadResult fetched =
          read(
              target,
              remainingBytes,
              totalBytes == 0 && params.maxBytes() != FetchParams.NO_RECORDS);
      all.add(fetched);
      totalBytes += fetched.records().sizeBytes();
      mustRespond |=
          fetched.mustRespondNow()
              || fetched.slice().isPartial()
              || (params.isFromFollower()
                  && target.logStartOffset() >= 0
                  && target.logStartOffset() < fetched.logStartOffset());
    }
    checkRoundSumAtArrival = isFirstAttempt ? checkRoundSum : checkRoundSumAtArrival;
    mustRespond |= params.isFromFollower() && checkRoundSum != checkRoundSumAtArrival;
    isFirstAttempt = false;
    if (mustRespond || totalBytes >= params.minBytes()) {
      watched.forEach(partition -> partition.changeListeners().remove(watcher));
      if (timer != null) {
        timer.cancel();
      }
      result.complete(all);
    } else {
      all.forEach(fetched -> fetched.records().release());
    }
  }

  private LogReadResult read(FetchTarget target, int remainingBytes, boolean minOneBatch) {
    if (params.unauthorizedTopics().contains(target.name().topic())) {
      return LogReadResult.failed(TOPIC_AUTHORIZATION_FAILED);
    }
    Partition partition = replicas.find(target.name());
    if (partition == null) {
      return LogReadResult.failed(replicas.errorForMissing(target.name()));
    }
    if (!target.topicId().equals(Uuid.ZERO) && !target.topicId().equals(partition.topicId())) {
      return LogReadResult.failed(INCONSISTENT_TOPIC_ID);
    }
    checkRoundSum += partition.leadershipCheckRound();
    int epoch = partition.leaderEpoch();
    ErrorCode error = partition.checkLeader(target.currentLeaderEpoch());
    if (error != NONE) {
      return LogReadResult.failed(error);
    }
    LogReadResult fetched = checkPosition(partition.log(), target);
    if (fetched == null) {
      error =
          params.isFromFollower() && isFirstAttempt
              ? partition.recordFetch(
                  epoch,
                  new FollowerPosition(
                      params.replicaId(),
                      params.brokerEpoch(),
                      target.logStartOffset(),
                      target.fetchOffset()))
              : NONE;
      fetched =
          error == NONE
              ? read(partition, target.fetchOffset(), remainingBytes, minOneBatch)
              : LogReadResult.failed(error);
    }
    if (partition.checkLeader(epoch) == NONE) {
      return fetched;
    }
    // The leader was deposed during the read, and its log may have been truncated.
    fetched.records().release();
    return LogReadResult.failed(NOT_LEADER_OR_FOLLOWER);
  }

  private LogReadResult read(
      Partition partition, long offset, int remainingBytes, boolean minOneBatch) {
    ReplicationThrottle throttle =
        params.isFromFollower() && partition.isLeaderThrottled(params.replicaId())
            ? replicas.leaderThrottle()
            : null;
    boolean isThrottled = throttle != null && throttle.waitMs() > 0;
    try {
      LogReadResult fetched =
          partition
              .log()
              .read(
                  view -> {
                    if (offset
                        < view.logStartOffset()) { // Retention has just deleted the fetch offset.
                      return outOfRange(view);
                    }
                    return isThrottled
                        ? success(partition, view, LogSlice.EMPTY, List.of())
                        : read(partition, view, offset, remainingBytes, minOneBatch);
                  });
      if (throttle != null) {
        throttle.record(fetched.records().sizeBytes());
      }
      return fetched;
    } catch (IOException e) {
      return LogReadResult.failed(partition.storageError(e));
    }
  }

  private LogReadResult read(
      Partition partition, LogView view, long offset, int remainingBytes, boolean minOneBatch)
      throws IOException {
    LogSlice slice =
        view.read(offset, params.isolation().maxOffset(view), remainingBytes, minOneBatch);
    try {
      return success(
          partition,
          view,
          slice,
          params.isolation() == FetchIsolation.TXN_COMMITTED
              ? view.abortedTxnsBetween(offset, slice.untilOffset())
              : List.of());
    } catch (IOException e) {
      slice.records().release();
      throw e;
    }
  }

  private LogReadResult success(
      Partition partition, LogView view, LogSlice slice, List<AbortedTxn> abortedTxns) {
    // A follower has no use for the last stable offset, so that field carries the held-by-all
    // offset.
    long stableOffset =
        params.isFromFollower() ? partition.heldByAllOffset() : view.lastStableOffset();
    return new LogReadResult(
        NONE, view.highWatermark(), stableOffset, view.logStartOffset(), slice, abortedTxns, null);
  }

  /** A follower is also told the log start offset, because it has to continue from there. */
  private LogReadResult outOfRange(LogView view) {
    return new LogReadResult(
        OFFSET_OUT_OF_RANGE,
        -1,
        -1,
        params.isFromFollower() ? view.logStartOffset() : -1,
        LogSlice.EMPTY,
        List.of(),
        null);
  }

  /**
   * Returns the result for a reader whose position is out of range or diverges from this log, or
   * null if the position is valid.
   */
  private @Nullable LogReadResult checkPosition(PartitionLog log, FetchTarget target) {
    LogView view = log.view();
    if (target.fetchOffset() < view.logStartOffset()) {
      return outOfRange(view);
    }
    if (target.lastFetchedEpoch() >= 0) {
      EpochEndOffset end = log.endOffsetForEpoch(target.lastFetchedEpoch());
      if (end.endOffset() < 0) {
        return LogReadResult.failed(OFFSET_OUT_OF_RANGE);
      }
      if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.fetchOffset()) {
        return new LogReadResult(
            NONE,
            view.highWatermark(),
            view.lastStableOffset(),
            view.logStartOffset(),
            LogSlice.EMPTY,
            List.of(),
            end);
      }
    }
    return target.fetchOffset() > view.logEndOffset() ? outOfRange(view) : null;
  }
}
