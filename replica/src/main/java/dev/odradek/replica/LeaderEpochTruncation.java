package dev.odradek.replica;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;

/**
 * Finds the offset at which a follower's log diverges from its leader's, by leader epoch (KIP-101
 * and KIP-279), within the ordinary Fetch request (KIP-595). This class has the rules of both
 * sides. {@code PartitionFetchState} applies them on the follower, and {@code PartitionReader} on
 * the leader.
 *
 * <p><b>The problem.</b> After a change of leader, a follower may end with uncommitted records that
 * the new leader never had, and the new leader writes others at the same offsets. Truncating to the
 * follower's high watermark would not do: that lags, so it would remove committed records.
 *
 * <p><b>Invariant.</b> One leader writes each leader epoch, and it writes each offset once. So two
 * logs that have a record of the same epoch at the same offset are equal up to there.
 *
 * <p><b>Steps.</b>
 *
 * <ol>
 *   <li>Each fetch carries the follower's log end offset and its {@link #lastFetchedEpoch}.
 *   <li>The leader looks up its latest epoch that is not above that one, and where it ends. If the
 *       logs {@link #diverge}, it responds with that epoch and offset in place of records. Such a
 *       fetch counts as no progress, and the follower takes no high watermark from the response, or
 *       records that are about to be truncated could count as committed.
 *   <li>The follower truncates to the {@link #truncationOffset}, and neither follows nor leads
 *       until that is fsynced. It then fetches again. Its last epoch may still be one that the
 *       leader lacks, so the steps repeat until both logs share one.
 * </ol>
 *
 * <p><b>Example.</b> The follower's records have the epochs {@code 1 1 1 3 3}, and the leader's
 * {@code 1 1 2 2 4}. The follower sends offset 5 and epoch 3, and learns that epoch 2 ends at 4. It
 * has no epoch 2, and its epoch 1 ends at 3, so it truncates to 3. It sends offset 3 and epoch 1,
 * learns that epoch 1 ends at 2, and truncates to 2. From there it copies the leader's records.
 */
public final class LeaderEpochTruncation {
  private LeaderEpochTruncation() {}

  /** On the follower: returns the leader epoch of the last record in {@code view}. */
  public static int lastFetchedEpoch(PartitionLog log, LogView view) {
    // An empty log cannot diverge, so it sends no epoch. The epoch of its deleted records could be
    // wrong, since a power cut may have lost it.
    return view.logEndOffset() == view.logStartOffset()
        ? LeaderEpochCache.NO_EPOCH
        : log.epochForOffset(view.logEndOffset() - 1);
  }

  /**
   * On the leader: returns true if it lacks the reader's last epoch, or has fewer records of it.
   *
   * @param leaderEnd the leader's latest epoch up to {@code lastFetchedEpoch}, and its end offset
   */
  public static boolean diverge(EpochEndOffset leaderEnd, int lastFetchedEpoch, long fetchOffset) {
    return leaderEnd.epoch() < lastFetchedEpoch || leaderEnd.endOffset() < fetchOffset;
  }

  /** On the follower: returns where the diverging epoch ends in whichever log has less of it. */
  public static long truncationOffset(PartitionLog log, int divergingEpoch, long leaderEndOffset) {
    return Math.min(leaderEndOffset, log.endOffsetForEpoch(divergingEpoch).endOffset());
  }
}
