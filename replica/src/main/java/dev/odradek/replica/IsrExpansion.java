package dev.odradek.replica;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.BrokerRegistration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides when a follower joins the ISR, and remembers the followers whose joining is pending.
 *
 * <p><b>Invariant.</b> Any member of the stored ISR can be elected, so a follower must hold every
 * committed record from the moment that the write which adds it is applied. The leader does not
 * know that moment: the response may be lost, or the write may arrive late.
 *
 * <p><b>Steps.</b>
 *
 * <ol>
 *   <li>A fetch shows that the follower {@linkplain #isCaughtUp is caught up}, and {@link
 *       Partition} asks the {@link IsrChangeWriter} for a check.
 *   <li>{@link LeaderState#proposeIsrChange} proposes the larger ISR. From then on the follower is
 *       <em>pending</em>, and the high watermark waits for it as for a member. Kafka calls the
 *       members and the pending followers together the maximal ISR.
 *   <li>The writer stores the ISR, on condition that neither the partition's state version nor the
 *       follower's broker epoch has changed. A follower that has restarted since its fetch may have
 *       lost what it reported, and so cannot join.
 *   <li>A cluster snapshot shows a new state version. Every proposal for the old version has then
 *       either been applied or can never be, so no follower is pending any more.
 * </ol>
 *
 * <p>If a pending follower did not count, the leader could commit a record without it just after
 * the store had made it electable, and its election would lose that record.
 */
final class IsrExpansion {
  private final long epochStartOffset;
  private final long lagMaxMs;

  /** The followers that have been proposed at the partition's current state version. */
  private final Set<Integer> pending = new HashSet<>();

  IsrExpansion(long epochStartOffset, long lagMaxMs) {
    this.epochStartOffset = epochStartOffset;
    this.lagMaxMs = lagMaxMs;
  }

  /**
   * Returns true if the follower's log qualifies it for the ISR. That takes all of these:
   *
   * <ul>
   *   <li>It has reached the high watermark.
   *   <li>It has reached the start of this leader epoch, because an earlier leader may have
   *       committed records above this leader's high watermark.
   *   <li>It has deleted what is below the leader's log start offset, so that its election brings
   *       back no deleted records.
   *   <li>It is not lagging, or {@link IsrShrink} would remove it again.
   * </ul>
   */
  boolean isCaughtUp(FollowerProgress follower, LogView log, long nowMs) {
    return follower.position().logEndOffset() >= Math.max(log.highWatermark(), epochStartOffset)
        && follower.position().logStartOffset() >= log.logStartOffset()
        && follower.lagMs(nowMs) <= lagMaxMs;
  }

  /** Returns true if the broker is active, and still in the broker epoch of its last fetch. */
  static boolean isEligible(BrokerRegistration broker, FollowerProgress follower) {
    return !broker.isShuttingDown() && broker.epoch() == follower.position().brokerEpoch();
  }

  void addPending(List<BrokerRegistration> brokers) {
    brokers.forEach(broker -> pending.add(broker.id()));
  }

  boolean isPending(int brokerId) {
    return pending.contains(brokerId);
  }

  boolean hasPending() {
    return !pending.isEmpty();
  }

  void onNewStateVersion() {
    pending.clear();
  }
}
