package dev.odradek.coordinator.assign;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * KIP-848 reconciliation: moves each member of a group from its current assignment to its target,
 * one heartbeat at a time. Kafka's counterpart is {@code CurrentAssignmentBuilder}.
 *
 * <p>A new target assignment cannot simply be handed out, because a partition's old owner may still
 * be processing it. The classic protocol stops the whole group at a barrier for that. Here each
 * member moves by itself, and keeps working on the partitions that it does not lose:
 *
 * <ol>
 *   <li><b>Revoke.</b> If the member owns partitions that its target lacks, it is sent its
 *       assignment without them. It stays at its old epoch, and still owns them, so it can commit
 *       their offsets.
 *   <li><b>Confirm.</b> Once a heartbeat no longer lists them, they are released, and the member
 *       moves to the target's epoch. A member that takes longer than its rebalance timeout is
 *       removed from the group, which releases them too.
 *   <li><b>Acquire.</b> At that epoch, the member gets each partition of its target that nobody
 *       else owns. It gets the others in later heartbeats, as their owners release them.
 * </ol>
 *
 * <p>For example, A owns partitions 0 and 1 at epoch 2, and B joins. The targets at epoch 3 are 0
 * for A and 1 for B:
 *
 * <pre>
 * heartbeat      response
 * B joins        epoch 3, []    B waits, because A owns 1
 * A owns [0,1]   epoch 2, [0]   A has to revoke 1
 * A owns [0]     epoch 3, [0]   1 is released
 * B owns []      epoch 3, [1]
 * </pre>
 *
 * <p>The invariant is that no partition is in two members' current assignments. It holds through a
 * failover, because each step is a record, and a member learns of a step only when that record is
 * committed. Members cannot wait for each other in a cycle, because revoking never waits for
 * acquiring.
 *
 * @param <P> what is assigned. It only needs equality, so it can be a task as well as a partition
 */
public final class AssignmentReconciler<P> {
  /** The id of the member that owns each partition, including those pending revocation. */
  private Map<P, String> owners = new HashMap<>();

  /**
   * Notes that a member's stored assignment has changed. Only this releases or acquires partitions.
   */
  public void onAssignmentChange(
      String memberId, CurrentAssignment<P> before, CurrentAssignment<P> after) {
    // In a compacted log a partition's new owner can come before the record that releases it, so
    // only the member's own entries are removed.
    before.all().forEach(partition -> owners.remove(partition, memberId));
    after.all().forEach(partition -> owners.put(partition, memberId));
  }

  /**
   * Frees the memory for the owners once the group has no members. A HashMap never shrinks its
   * table.
   */
  public void clear() {
    owners = new HashMap<>();
  }

  /**
   * Returns the member's assignment after its next step, which equals {@code current} if it cannot
   * take one. It changes nothing, as the step counts only once it is stored.
   *
   * @param owned the partitions that the member says it owns, or null if it does not say
   */
  public CurrentAssignment<P> reconcile(
      String memberId,
      CurrentAssignment<P> current,
      Set<P> target,
      int targetEpoch,
      @Nullable Set<P> owned) {
    return step(
        current,
        target,
        targetEpoch,
        owned,
        partition -> owners.getOrDefault(partition, memberId).equals(memberId));
  }

  /**
   * Like {@link #reconcile}, for a group that keeps its own record of the owners.
   *
   * @param isFree whether the member may acquire a part of its target now
   */
  public static <P> CurrentAssignment<P> step(
      CurrentAssignment<P> current,
      Set<P> target,
      int targetEpoch,
      @Nullable Set<P> owned,
      Predicate<P> isFree) {
    if (mayStillOwnAny(current.pendingRevocation(), owned)
        || (current.isStableAt(targetEpoch) && current.assigned().keySet().equals(target))) {
      return current;
    }
    Map<P, Integer> assigned = new LinkedHashMap<>();
    Map<P, Integer> toRevoke = new LinkedHashMap<>();
    current
        .assigned()
        .forEach(
            (partition, sinceEpoch) ->
                (target.contains(partition) ? assigned : toRevoke).put(partition, sinceEpoch));
    if (mayStillOwnAny(toRevoke, owned)) {
      return new CurrentAssignment<>(current.epoch(), current.epoch(), assigned, toRevoke, false);
    }
    target.stream()
        .filter(isFree)
        .forEach(partition -> assigned.putIfAbsent(partition, targetEpoch));
    return new CurrentAssignment<>(
        targetEpoch, current.epoch(), assigned, Map.of(), assigned.size() < target.size());
  }

  /** A member that does not say what it owns has confirmed no revocation. */
  private static <P> boolean mayStillOwnAny(Map<P, Integer> partitions, @Nullable Set<P> owned) {
    return !partitions.isEmpty()
        && (owned == null || owned.stream().anyMatch(partitions::containsKey));
  }
}
