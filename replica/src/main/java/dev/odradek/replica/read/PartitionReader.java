package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.replica.FollowerPosition;
import dev.odradek.replica.LeaderEpochTruncation;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicationThrottle;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one partition for a fetch, without waiting. It checks the leader epoch and the reader's
 * position, records a follower's progress, and applies the replication throttle.
 */
record PartitionReader(FetchParams params, ReplicationThrottle leaderThrottle) {
  /**
   * Returns the partition's result, whose records the caller has to release.
   *
   * @param minOneBatch whether to return the first batch even if it exceeds {@code remainingBytes}
   * @param hasJustArrived whether this is the request's first read, which alone counts as progress
   */
  LogReadResult read(
      Partition partition,
      FetchTarget target,
      int remainingBytes,
      boolean minOneBatch,
      boolean hasJustArrived) {
    int epoch = partition.leaderEpoch();
    ErrorCode error = partition.checkLeader(target.currentLeaderEpoch());
    if (error != NONE) {
      return LogReadResult.failed(error);
    }
    LogReadResult fetched = checkPosition(partition.log(), target);
    if (fetched == null) {
      error =
          params.isFromFollower() && hasJustArrived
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
              ? readThrottled(partition, target.fetchOffset(), remainingBytes, minOneBatch)
              : LogReadResult.failed(error);
    }
    if (partition.checkLeader(epoch) == NONE) {
      return fetched;
    }
    // The leader was deposed during the read, and its log may have been truncated.
    fetched.records().release();
    return LogReadResult.failed(NOT_LEADER_OR_FOLLOWER);
  }

  private LogReadResult readThrottled(
      Partition partition, long offset, int remainingBytes, boolean minOneBatch) {
    ReplicationThrottle throttle =
        params.isFromFollower() && partition.isLeaderThrottled(params.replicaId())
            ? leaderThrottle
            : null;
    boolean isThrottled = throttle != null && throttle.waitMs() > 0;
    try {
      LogReadResult fetched =
          partition
              .log()
              .read(
                  view -> {
                    // Retention may have deleted the fetch offset since it was checked.
                    if (offset < view.logStartOffset()) {
                      return outOfRange(view);
                    }
                    return isThrottled
                        ? success(partition, view, LogSlice.EMPTY, List.of())
                        : readView(partition, view, offset, remainingBytes, minOneBatch);
                  });
      if (throttle != null) {
        throttle.record(fetched.records().sizeBytes());
      }
      return fetched;
    } catch (IOException e) {
      return LogReadResult.failed(partition.storageError(e));
    }
  }

  private LogReadResult readView(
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
    long lastStableOffset =
        params.isFromFollower() ? partition.heldByAllOffset() : view.lastStableOffset();
    return new LogReadResult(
        NONE,
        view.highWatermark(),
        lastStableOffset,
        view.logStartOffset(),
        slice,
        abortedTxns,
        null);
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
      if (LeaderEpochTruncation.diverge(end, target.lastFetchedEpoch(), target.fetchOffset())) {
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
