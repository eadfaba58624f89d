package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Confirms that a leader has not been deposed, without writing anything. It serves the same purpose
 * as Raft's read index.
 *
 * <p><b>The problem.</b> A deposed leader keeps its role until a snapshot tells it otherwise. That
 * is harmless for an append, which its followers will never acknowledge. But some responses rest
 * only on what the leader already has, which may lack what its successor has stored. For example,
 * OUT_OF_ORDER_SEQUENCE_NUMBER from a deposed leader would make an idempotent producer send
 * committed records again as new ones.
 *
 * <p><b>How it works.</b> A replica that has been elected no longer fetches from its predecessor.
 * So if every replica that could be elected sends a fetch in this leader epoch after the check has
 * begun, none of them was leading when it began. The leader raises the partition's round number,
 * which makes followers' waiting fetches complete. Each fetch that then arrives confirms the round.
 *
 * <p><b>Two rounds.</b> A fetch that arrives during the first round may have been sent long ago. A
 * follower has only one fetch in flight, so the one that confirms the second round was sent after
 * the check began. With no other electable replica, both rounds complete at once.
 */
final class LeadershipCheck {
  /** For each follower, the round that was current when its last fetch arrived. */
  private final Map<Integer, Integer> confirmedRounds = new HashMap<>();

  /** Runs both rounds, each with the timeout. Completes with NONE if this broker still leads. */
  static CompletableFuture<ErrorCode> run(Partition partition, int leaderEpoch, long timeoutMs) {
    return runRound(partition, leaderEpoch, timeoutMs)
        .thenCompose(
            error ->
                error == NONE
                    ? runRound(partition, leaderEpoch, timeoutMs)
                    : completedFuture(error));
  }

  private static CompletableFuture<ErrorCode> runRound(
      Partition partition, int leaderEpoch, long timeoutMs) {
    int round = partition.startLeadershipCheckRound();
    return partition.await(
        leaderEpoch, timeoutMs, leader -> leader.haveAllConfirmed(round) ? NONE : null);
  }

  /** Records a follower's fetch, and returns true if it is that follower's first in the round. */
  boolean recordConfirmation(int brokerId, int round) {
    return requireNonNullElse(confirmedRounds.put(brokerId, round), 0) != round;
  }

  boolean hasConfirmed(int brokerId, int round) {
    return confirmedRounds.getOrDefault(brokerId, 0) >= round;
  }
}
