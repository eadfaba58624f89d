package dev.odradek.replica.read;

import java.util.Set;

/**
 * What holds for a whole fetch.
 *
 * @param replicaId the follower that asks; negative for a consumer
 * @param brokerEpoch that of the follower, or -1
 * @param unauthorizedTopics those that the sender may not read
 */
public record FetchParams(
    int replicaId,
    long brokerEpoch,
    FetchIsolation isolation,
    int minBytes,
    int maxBytes,
    int maxWaitMs,
    Set<String> unauthorizedTopics) {
  /** As {@code maxBytes}: not even the first batch, which otherwise comes whatever its size. */
  public static final int NO_RECORDS = -1;

  boolean isFromFollower() {
    return replicaId >= 0;
  }
}
