package dev.odradek.coordinator.assign;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A member's epoch and the partitions that it owns. The {@link AssignmentReconciler} moves it
 * towards the member's target.
 *
 * @param <P> what is assigned, such as a {@link PartitionId}
 * @param assigned the partitions that the member may use, each with the epoch at which it got it
 *     (KIP-1251)
 * @param pendingRevocation those that it has been told to revoke, and owns until it confirms that
 * @param hasUnreleased whether another member still owns a part of this member's target
 */
public record CurrentAssignment<P>(
    int epoch,
    int previousEpoch,
    Map<P, Integer> assigned,
    Map<P, Integer> pendingRevocation,
    boolean hasUnreleased) {
  /** Returns a stable assignment in which the member got all of the partitions at this epoch. */
  public static <P> CurrentAssignment<P> of(int epoch, Set<P> partitions) {
    Map<P, Integer> assigned = new LinkedHashMap<>();
    partitions.forEach(partition -> assigned.put(partition, Math.max(0, epoch)));
    return new CurrentAssignment<>(epoch, -1, assigned, Map.of(), false);
  }

  /** Returns true if the member has nothing to revoke and nothing to wait for. */
  public boolean isStable() {
    return pendingRevocation.isEmpty() && !hasUnreleased;
  }

  /**
   * Returns true if a heartbeat with this epoch is not fenced. The previous epoch is accepted from
   * a member that missed a response, provided that it claims to own only what it is assigned.
   */
  public boolean acceptsEpoch(int claimedEpoch, @Nullable Set<P> owned) {
    return claimedEpoch == epoch
        || (claimedEpoch == previousEpoch && owned != null && assigned.keySet().containsAll(owned));
  }

  /**
   * Returns true if the member owns the partition, and has done so without a break since that
   * epoch.
   */
  public boolean hasOwnedSince(P partition, int sinceEpoch) {
    return assigned.getOrDefault(
            partition, pendingRevocation.getOrDefault(partition, Integer.MAX_VALUE))
        <= sinceEpoch;
  }

  /** Returns every partition that the member owns, including those pending revocation. */
  public Stream<P> all() {
    return Stream.concat(assigned.keySet().stream(), pendingRevocation.keySet().stream());
  }
}
