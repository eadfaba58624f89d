package dev.odradek.coordinator.assign;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A member's epoch and the partitions that it owns. The {@link AssignmentReconciler} moves it
 * towards the member's target.
 *
 * @param <P> what is assigned, such as a {@link PartitionId}
 * @param previousEpoch the epoch before the member's last step, which may not have changed it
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

  /** Returns true if the member has reached the target of this assignment epoch. */
  public boolean isStableAt(int assignmentEpoch) {
    return isStable() && epoch == assignmentEpoch;
  }

  /** Returns true if the partition is assigned, or pending revocation. */
  public boolean owns(P partition) {
    return assigned.containsKey(partition) || pendingRevocation.containsKey(partition);
  }

  /** Returns this assignment with these partitions pending revocation as well. */
  public CurrentAssignment<P> revoking(Predicate<P> isRevoked) {
    Map<P, Integer> kept = new LinkedHashMap<>();
    Map<P, Integer> revoked = new LinkedHashMap<>(pendingRevocation);
    assigned.forEach(
        (partition, sinceEpoch) ->
            (isRevoked.test(partition) ? revoked : kept).put(partition, sinceEpoch));
    return kept.size() == assigned.size()
        ? this
        : new CurrentAssignment<>(epoch, epoch, kept, revoked, false);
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
