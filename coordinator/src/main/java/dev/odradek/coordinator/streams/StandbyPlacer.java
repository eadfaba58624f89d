package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.membership.StreamsGroupConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Places the standbys of stateful tasks, each on a process that has no other copy of its task. It
 * prefers, in this order, a process whose rack-aware tags differ from those of the other copies,
 * one that has the task's state and is not above its share of all copies, and the least loaded one.
 */
final class StandbyPlacer {
  private final List<ProcessLoad> processes;
  private final Map<Task, ProcessLoad> activeOn;
  private final List<String> tags;
  private final int standbys;
  private int copiesPerMember;

  StandbyPlacer(
      List<ProcessLoad> processes, Map<Task, ProcessLoad> activeOn, StreamsGroupConfig config) {
    this.processes = processes;
    this.activeOn = activeOn;
    tags = config.rackAwareTags();
    standbys = Math.min(config.standbyReplicas(), processes.size() - 1);
  }

  void place(List<Task> stateful) {
    int members = processes.stream().mapToInt(process -> process.members.size()).sum();
    copiesPerMember =
        (int) Math.ceil((activeOn.size() + (double) standbys * stateful.size()) / members);
    Map<Task, List<ProcessLoad>> holders = new LinkedHashMap<>();
    stateful.forEach(
        task -> holders.put(task, new ArrayList<>(List.of(requireNonNull(activeOn.get(task))))));
    // The standbys that can stay go first, so that a new one does not take their room.
    holders.forEach((task, copies) -> place(task, copies, process -> canKeep(process, task)));
    holders.forEach((task, copies) -> place(task, copies, process -> true));
  }

  private void place(Task task, List<ProcessLoad> holders, Predicate<ProcessLoad> isAccepted) {
    Comparator<ProcessLoad> preference =
        Comparator.comparingInt((ProcessLoad process) -> sharedTags(process, holders))
            .thenComparing(process -> !canKeep(process, task))
            .thenComparingDouble(process -> (double) process.size / process.members.size());
    while (holders.size() <= standbys) {
      ProcessLoad best =
          processes.stream()
              .filter(process -> !holders.contains(process))
              .min(preference)
              .orElseThrow();
      if (!isAccepted.test(best)) {
        return;
      }
      best.memberFor(task, load -> load.size() < copiesPerMember).add(task.standby());
      holders.add(best);
    }
  }

  private boolean canKeep(ProcessLoad process, Task task) {
    return process.size < (long) copiesPerMember * process.members.size()
        && process.offsets.containsKey(task);
  }

  private int sharedTags(ProcessLoad process, List<ProcessLoad> holders) {
    int shared = 0;
    for (String key : tags) {
      for (ProcessLoad holder : holders) {
        String value = process.tag(key);
        // A process without the tag may be anywhere, so it is no better than one in the same place.
        shared += value == null || value.equals(holder.tag(key)) ? 1 : 0;
      }
    }
    return shared;
  }
}
