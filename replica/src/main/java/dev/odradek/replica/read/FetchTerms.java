package dev.odradek.replica.read;

/**
 * What holds for a whole fetch.
 *
 * @param replicaId the follower that asks; negative for a consumer
 * @param brokerEpoch that of the follower, or -1
 */
public record FetchTerms(
    int replicaId,
    long brokerEpoch,
    Isolation isolation,
    int minBytes,
    int maxBytes,
    int maxWaitMs) {
  public boolean isFromFollower() {
    return replicaId >= 0;
  }
}
