package dev.odradek.replica;

import dev.odradek.log.LogView;

/**
 * Decides when a leader removes a replica from the ISR: a follower that lags, or the leader itself
 * if it cannot write. Brokers that are fenced or shutting down are removed by the controller, and
 * one that has crashed removes itself when it restarts.
 *
 * <p><b>Invariant.</b> A replica can be elected until the smaller ISR is stored. So a shrink,
 * unlike an {@link IsrExpansion}, takes effect only when a snapshot shows it, and until then the
 * high watermark still waits for the lagging follower. Otherwise a leader that has been cut off
 * could drop its followers and commit alone, while one of them is elected in its place.
 *
 * <p><b>The ELR.</b> If the ISR becomes too small to commit from the page cache, those who leave it
 * enter the ELR, and the high watermark stands still. The leader empties the ELR when the ISR is
 * large enough again or, under {@code min.insync.replicas=1}, when it has flushed every committed
 * record. {@link LeaderState#proposeIsrChange} puts these steps into one write.
 */
final class IsrShrink {
  private final long lagMaxMs;
  private boolean hasFailedWrite;

  IsrShrink(long lagMaxMs) {
    this.lagMaxMs = lagMaxMs;
  }

  /**
   * Returns true if the follower has not been caught up for {@code replica.lag.time.max.ms}. One
   * that holds the whole log never lags, however long ago it fetched.
   */
  boolean isLagging(FollowerProgress follower, LogView log, long nowMs) {
    return follower.position().logEndOffset() < log.logEndOffset()
        && follower.lagMs(nowMs) > lagMaxMs;
  }

  /** Records a failed append, and returns true if another in-sync replica can take over. */
  boolean recordFailedWrite(int isrSize) {
    hasFailedWrite = isrSize > 1;
    return hasFailedWrite;
  }

  boolean shouldLeaderResign(int isrSize) {
    return hasFailedWrite && isrSize > 1;
  }
}
