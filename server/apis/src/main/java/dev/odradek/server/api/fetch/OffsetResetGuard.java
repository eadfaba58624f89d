package dev.odradek.server.api.fetch;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.LogReadResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * Keeps a deposed leader from making a consumer reset its offset.
 *
 * <p>A consumer that has read from a new leader can still come back to the old one, as when that is
 * the only broker that it can reach. Its offset or its leader epoch then lies beyond the old
 * leader's log. If it were told so, it would follow {@code auto.offset.reset}, and either read the
 * partition again or skip records. So a leader says so only once it has confirmed that it still
 * leads.
 *
 * <p>The followers confirm that, by a leadership check, which needs no metadata store. But a
 * replica in the ELR may stay down for long and confirms nothing, so while there is one, the store
 * is asked.
 */
record OffsetResetGuard(Cluster cluster, ReplicaManager replicas, Clock clock) {
  /** A confirmation takes a few round trips, and the consumer retries one that fails. */
  private static final long TIMEOUT_MS = 1000;

  /**
   * Completes with NONE if this broker still leads in the epoch, and otherwise with an error that
   * consumers retry.
   */
  CompletableFuture<ErrorCode> confirmLeader(Partition partition, int leaderEpoch) {
    CompletableFuture<Boolean> leads =
        partition.leaderAndIsr().hasCandidatesOutsideIsr()
            ? Futures.within(TIMEOUT_MS, clock, askStore(partition, leaderEpoch), false)
            : partition
                .replicationWait(leaderEpoch, TIMEOUT_MS)
                .whenLeadershipConfirmed()
                .thenApply(error -> error == NONE);
    return leads.thenApply(isLeader -> isLeader ? NONE : NOT_LEADER_OR_FOLLOWER);
  }

  /** The partition has applied the latest snapshot by the time that this completes. */
  private CompletableFuture<Boolean> askStore(Partition partition, int leaderEpoch) {
    return cluster
        .latestSnapshot()
        .handle(
            (snapshot, failure) -> failure == null && partition.checkLeader(leaderEpoch) == NONE);
  }

  /**
   * Takes the results of a consumer's fetch, and gives them back on the event loop once they are
   * safe to send.
   */
  CompletableFuture<List<LogReadResult>> check(
      List<FetchTarget> targets, List<LogReadResult> results, Executor loop) {
    for (LogReadResult result : results) {
      if (result.error() == OFFSET_OUT_OF_RANGE) {
        return Futures.resumedOn(
            loop,
            Futures.all(
                IntStream.range(0, results.size())
                    .mapToObj(i -> check(targets.get(i), results.get(i)))
                    .toList()));
      }
    }
    return completedFuture(results);
  }

  private CompletableFuture<LogReadResult> check(FetchTarget target, LogReadResult result) {
    if (result.error() != OFFSET_OUT_OF_RANGE) {
      return completedFuture(result);
    }
    Partition partition = replicas.find(target.name());
    if (partition == null) {
      return completedFuture(LogReadResult.failed(NOT_LEADER_OR_FOLLOWER));
    }
    // An offset below the log's start is out of range at every later leader too.
    return target.fetchOffset() < partition.log().view().logStartOffset()
        ? completedFuture(result)
        : confirmLeader(partition, partition.leaderEpoch())
            .thenApply(error -> error == NONE ? result : LogReadResult.failed(error));
  }
}
