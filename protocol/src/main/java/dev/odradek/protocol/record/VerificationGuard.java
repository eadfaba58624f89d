package dev.odradek.protocol.record;

/**
 * A coordinator's word that a partition belongs to a producer's transaction. It is void if the
 * transaction has ended in that partition since the coordinator was asked.
 *
 * @param logEndOffset where the log ended then, in {@code leaderEpoch}
 * @param isTransactionV2 whether the producer takes a new epoch for each transaction (KIP-890)
 * @param reportsUnknownProducer whether a batch that the partition's producer state cannot judge is
 *     given back with UNKNOWN_PRODUCER_ID, for the caller to look into
 */
public record VerificationGuard(
    int leaderEpoch, long logEndOffset, boolean isTransactionV2, boolean reportsUnknownProducer) {
  /** It does for a batch that is in no transaction, or in one that the partition has open. */
  public static final VerificationGuard UNVERIFIED = new VerificationGuard(-1, -1, false);

  public VerificationGuard(int leaderEpoch, long logEndOffset, boolean isTransactionV2) {
    this(leaderEpoch, logEndOffset, isTransactionV2, false);
  }

  public VerificationGuard reportingUnknownProducer() {
    return new VerificationGuard(leaderEpoch, logEndOffset, isTransactionV2, true);
  }

  /** What it is worth in that leader epoch. The coordinator's word holds only in its own. */
  public VerificationGuard forLeaderEpoch(int epoch) {
    return epoch == leaderEpoch
        ? this
        : new VerificationGuard(-1, -1, false, reportsUnknownProducer);
  }
}
