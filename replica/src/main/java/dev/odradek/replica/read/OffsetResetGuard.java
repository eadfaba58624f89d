package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.replica.Partition;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a deposed leader from making a consumer reset its offset.
 *
 * <p>A consumer that has read from a new leader can still come back to the old one, as when that is
 * the only broker that it can reach. Its offset or its leader epoch then lies beyond the old
 * leader's log. If it were told so, it would follow {@code auto.offset.reset}, and either read the
 * partition again or skip records. So a leader says so only after a leadership check.
 */
public final class OffsetResetGuard {
  /**
   * Followers that are alive confirm within two round trips, and the consumer retries a failure.
   */
  private static final long ROUND_TIMEOUT_MS = 1000;

  private OffsetResetGuard() {}

  /**
   * Completes with NONE if this broker still leads in the epoch, and otherwise with an error that
   * consumers retry.
   */
  public static CompletableFuture<ErrorCode> confirmLeader(Partition partition, int leaderEpoch) {
    return partition
        .replicationWait(leaderEpoch, ROUND_TIMEOUT_MS)
        .whenLeadershipConfirmed()
        .thenApply(error -> error == NONE ? NONE : NOT_LEADER_OR_FOLLOWER);
  }
}
