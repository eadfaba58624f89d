package dev.odradek.protocol.record;

/**
 * A coordinator's word that a partition belongs to a producer's transaction. It is void if the
 * transaction has ended in that partition since the coordinator was asked.
 *
 * @param askedAtOffset where the log ended then, in {@code leaderEpoch}
 * @param hasOwnEpoch whether the producer takes a new epoch for each transaction (KIP-890)
 * @param stopsAtUnknownProducer whether a batch that the partition's producer state cannot judge is
 *     given back with UNKNOWN_PRODUCER_ID, for the caller to look into
 */
public record Clearance(
    int leaderEpoch, long askedAtOffset, boolean hasOwnEpoch, boolean stopsAtUnknownProducer) {
  /** It does for a batch that is in no transaction, or in one that the partition has open. */
  public static final Clearance NOT_ASKED = new Clearance(-1, -1, false);

  public Clearance(int leaderEpoch, long askedAtOffset, boolean hasOwnEpoch) {
    this(leaderEpoch, askedAtOffset, hasOwnEpoch, false);
  }

  public Clearance stoppingAtUnknownProducer() {
    return new Clearance(leaderEpoch, askedAtOffset, hasOwnEpoch, true);
  }

  /** What it is worth in that leader epoch. The coordinator's word holds only in its own. */
  public Clearance in(int epoch) {
    return epoch == leaderEpoch ? this : new Clearance(-1, -1, false, stopsAtUnknownProducer);
  }
}
