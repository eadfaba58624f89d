package dev.odradek.coordinator.streams;

import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.assign.AssignmentReconciler;
import dev.odradek.coordinator.assign.CurrentAssignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves members towards their targets by the steps of the {@link AssignmentReconciler}, with the
 * rules of tasks for who has to wait. A task is active on one member at a time. A process has at
 * most one copy of it, because its members share one state directory.
 *
 * <p>A member whose standby is to become active keeps the standby while it waits, and is then sent
 * the one in place of the other. Revoking it first would discard a store that is only in memory.
 */
final class TaskReconciler {
  /** The members that own a copy of each task, including those that have to revoke it. */
  private Map<Task, List<StreamsGroupMember>> owners = new HashMap<>();

  void onAssignmentChange(StreamsGroupMember member, CurrentAssignment<TaskCopy> after) {
    member
        .assignment
        .all()
        .forEach(
            copy ->
                owners.computeIfPresent(
                    copy.task(),
                    (task, members) -> {
                      members.remove(member);
                      return members.isEmpty() ? null : members;
                    }));
    after
        .all()
        .forEach(
            copy -> owners.computeIfAbsent(copy.task(), task -> new ArrayList<>(1)).add(member));
    if (owners.isEmpty()) {
      owners = new HashMap<>(); // A HashMap never shrinks its table.
    }
  }

  /**
   * Returns the member's assignment after its next step, without storing it.
   *
   * @param reported the copies that the member says it owns, or null if it does not say
   */
  CurrentAssignment<TaskCopy> next(
      StreamsGroupMember member, int targetEpoch, @Nullable Set<TaskCopy> reported) {
    CurrentAssignment<TaskCopy> current = member.assignment;
    List<TaskCopy> promoted =
        current.assigned().keySet().stream()
            .filter(copy -> !copy.isActive() && member.target.contains(copy.task().active()))
            .toList();
    Set<TaskCopy> target = member.target;
    if (!promoted.isEmpty()) {
      target = new HashSet<>(target);
      target.addAll(promoted);
    }
    // A member that still reports the standby of a promoted task has not given that task up.
    Set<TaskCopy> owned =
        reported == null
            ? null
            : reported.stream()
                .flatMap(copy -> Stream.of(copy.task().active(), copy.task().standby()))
                .collect(toSet());
    CurrentAssignment<TaskCopy> next =
        AssignmentReconciler.step(
            current, target, targetEpoch, owned, copy -> isFreeFor(member, copy));
    if (promoted.isEmpty()) {
      return next;
    }
    Map<TaskCopy, Integer> assigned = new HashMap<>(next.assigned());
    promoted.stream()
        .filter(copy -> assigned.containsKey(copy.task().active()))
        .forEach(assigned::remove);
    return new CurrentAssignment<>(
        next.epoch(),
        next.previousEpoch(),
        assigned,
        next.pendingRevocation(),
        next.hasUnreleased());
  }

  private boolean isFreeFor(StreamsGroupMember member, TaskCopy copy) {
    return owners.getOrDefault(copy.task(), List.of()).stream()
        .filter(other -> !other.equals(member))
        .noneMatch(
            other ->
                other.process().equals(member.process())
                    || (copy.isActive() && other.assignment.owns(copy)));
  }
}
