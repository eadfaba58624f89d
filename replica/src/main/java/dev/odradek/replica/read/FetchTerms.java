package dev.odradek.replica.read;

/**
 * What holds for a whole fetch.
 *
 * @param replicaId the follower that asks; negative for a consumer
 */
public record FetchTerms(int replicaId, int minBytes, int maxBytes, int maxWaitMs) {
  boolean isFromFollower() {
    return replicaId >= 0;
  }
}
