package dev.odradek.protocol.record;

/**
 * A coordinator's word that a partition belongs to a producer's transaction. It is void if the
 * transaction has ended in that partition since the coordinator was asked.
 *
 * @param askedAtOffset where the log ended then, in {@code leaderEpoch}
 * @param hasOwnEpoch whether the producer takes a new epoch for each transaction (KIP-890)
 */
public record Clearance(int leaderEpoch, long askedAtOffset, boolean hasOwnEpoch) {
  /** It does for a batch that is in no transaction, or in one that the partition has open. */
  public static final Clearance NOT_ASKED = new Clearance(-1, -1, false);
}
