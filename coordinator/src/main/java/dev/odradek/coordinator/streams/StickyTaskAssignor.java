package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.coordinator.streams.ProcessLoad.MemberLoad;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Computes the members' targets. Their numbers of active tasks differ by at most one, and the
 * remainder is spread over the processes. Within that balance an active task goes:
 *
 * <ol>
 *   <li>to the member that had it;
 *   <li>or else to the process whose state of it is furthest, as a standby's or by reported
 *       offsets;
 *   <li>or else to the member with the fewest tasks.
 * </ol>
 *
 * <p>The instances of a restarted application join one by one, so the first gets every task. That
 * is why a member with too many gives up first those for which a process with room has state.
 */
final class StickyTaskAssignor {
  static final String NAME = "sticky";

  private final List<ProcessLoad> processes;
  private final List<MemberLoad> members;
  private final Set<Task> unassigned;
  private final Map<Task, ProcessLoad> activeOn = new HashMap<>();

  /** For each task, the processes that have state of it, the furthest first. */
  private final Map<Task, List<ProcessLoad>> withState = new HashMap<>();

  private final int quota;

  /** How many members may still get one task above the quota, in all and in each process. */
  private int extras;

  private final Map<ProcessLoad, Integer> extrasOfProcess = new HashMap<>();

  private StickyTaskAssignor(Collection<StreamsGroupMember> group, List<Task> tasks) {
    processes = ProcessLoad.of(group);
    members = processes.stream().flatMap(process -> process.members.stream()).toList();
    unassigned = new LinkedHashSet<>(tasks);
    quota = tasks.size() / members.size();
    extras = tasks.size() % members.size();
    for (ProcessLoad process : processes) {
      extrasOfProcess.put(
          process, (int) Math.ceil((double) extras * process.members.size() / members.size()));
      process
          .offsets
          .keySet()
          .forEach(task -> withState.computeIfAbsent(task, key -> new ArrayList<>()).add(process));
    }
    withState.forEach(
        (task, holders) ->
            holders.sort(
                Comparator.comparing(
                        (ProcessLoad process) -> requireNonNull(process.offsets.get(task)))
                    .reversed()));
  }

  /**
   * Returns the target of each member, of which there is at least one.
   *
   * @param stateful those of the tasks that get standbys
   */
  static Map<StreamsGroupMember, Set<TaskCopy>> assign(
      Collection<StreamsGroupMember> group,
      List<Task> tasks,
      List<Task> stateful,
      StreamsGroupConfig config) {
    var assignor = new StickyTaskAssignor(group, tasks);
    assignor.keepPrevious();
    assignor.followState();
    assignor.spreadRest();
    new StandbyPlacer(assignor.processes, assignor.activeOn, config).place(stateful);
    Map<StreamsGroupMember, Set<TaskCopy>> targets = new LinkedHashMap<>();
    assignor.members.forEach(load -> targets.put(load.member, load.target));
    return targets;
  }

  private void keepPrevious() {
    Set<ProcessLoad> gaining = processes.stream().filter(this::mayGain).collect(toSet());
    record Claim(MemberLoad owner, Task task, int rank) {}
    List<Claim> claims = new ArrayList<>();
    for (MemberLoad owner : members) {
      previousActive(owner)
          .forEach(task -> claims.add(new Claim(owner, task, rankOf(owner, task, gaining))));
    }
    // Ordering by partition makes a member give up a part of each subtopology, and not all of one.
    claims.sort(
        Comparator.comparingInt(Claim::rank)
            .thenComparingInt(claim -> claim.task().partition())
            .thenComparing(Claim::task));
    for (Claim claim : claims) {
      if (unassigned.contains(claim.task()) && hasRoom(claim.owner())) {
        give(claim.owner(), claim.task());
      }
    }
  }

  private static Stream<Task> previousActive(MemberLoad load) {
    return load.member.target.stream().filter(TaskCopy::isActive).map(TaskCopy::task);
  }

  /** Returns true if the process had less than its share of the active tasks. */
  private boolean mayGain(ProcessLoad process) {
    return process.members.stream().flatMap(StickyTaskAssignor::previousActive).count()
        < (long) quota * process.members.size() + extrasOfProcess.getOrDefault(process, 0);
  }

  /** A member keeps its tasks of the lowest ranks. */
  private int rankOf(MemberLoad owner, Task task, Set<ProcessLoad> gaining) {
    long ownOffset =
        owner.process.members.stream()
            .mapToLong(each -> each.member.offsets.getOrDefault(task, -1L))
            .max()
            .orElse(-1);
    for (ProcessLoad other : withState.getOrDefault(task, List.of())) {
      if (!other.equals(owner.process) && gaining.contains(other)) {
        return requireNonNull(other.offsets.get(task)) > ownOffset ? 3 : 2;
      }
    }
    return ownOffset >= 0 ? 0 : 1;
  }

  private void followState() {
    for (Task task : List.copyOf(unassigned)) {
      withState.getOrDefault(task, List.of()).stream()
          .map(process -> process.memberFor(task, this::hasRoom))
          .filter(this::hasRoom)
          .findFirst()
          .ifPresent(load -> give(load, task));
    }
  }

  private void spreadRest() {
    Queue<MemberLoad> emptiest =
        new PriorityQueue<>(
            Comparator.comparingInt(MemberLoad::size)
                .thenComparingInt(load -> load.indexInProcess));
    emptiest.addAll(members);
    for (Task task : List.copyOf(unassigned)) {
      // The quotas and extras add up to the number of tasks, so some member has room.
      MemberLoad load = emptiest.remove();
      while (!hasRoom(load)) {
        load = emptiest.remove();
      }
      give(load, task);
      emptiest.add(load);
    }
  }

  private boolean hasRoom(MemberLoad load) {
    return load.size() < quota
        || (load.size() == quota
            && extras > 0
            && extrasOfProcess.getOrDefault(load.process, 0) > 0);
  }

  private void give(MemberLoad load, Task task) {
    if (load.size() == quota) {
      extras--;
      extrasOfProcess.merge(load.process, -1, Integer::sum);
    }
    load.add(task.active());
    activeOn.put(task, load.process);
    unassigned.remove(task);
  }
}
