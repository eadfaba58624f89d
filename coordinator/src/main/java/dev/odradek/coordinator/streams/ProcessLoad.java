package dev.odradek.coordinator.streams;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One instance of the application during a run of the assignor: its members and their new tasks.
 */
final class ProcessLoad {
  /** A member, and the target that is being built for it. */
  static final class MemberLoad {
    final StreamsGroupMember member;
    final ProcessLoad process;
    final int indexInProcess;
    final Set<TaskCopy> target = new HashSet<>();

    private MemberLoad(StreamsGroupMember member, ProcessLoad process) {
      this.member = member;
      this.process = process;
      indexInProcess = process.members.size();
    }

    int size() {
      return target.size();
    }

    void add(TaskCopy copy) {
      target.add(copy);
      process.size++;
    }
  }

  final List<MemberLoad> members = new ArrayList<>();

  /** The member whose previous target had each task, in either role. */
  final Map<Task, MemberLoad> previousOwners = new HashMap<>();

  /**
   * How far the process's state of each task has come. A task of a previous target counts as up to
   * date, because offsets are reported only now and then.
   */
  final Map<Task, Long> offsets = new HashMap<>();

  int size;

  /** Groups the members by process, in an order that does not depend on when they joined. */
  static List<ProcessLoad> of(Collection<StreamsGroupMember> members) {
    Map<String, ProcessLoad> byId = new TreeMap<>();
    members.stream()
        .sorted(Comparator.comparing(member -> member.id))
        .forEach(
            member -> byId.computeIfAbsent(member.process(), id -> new ProcessLoad()).add(member));
    return List.copyOf(byId.values());
  }

  private void add(StreamsGroupMember member) {
    var load = new MemberLoad(member, this);
    members.add(load);
    member.offsets.forEach((task, offset) -> offsets.merge(task, offset, Math::max));
    for (TaskCopy copy : member.target) {
      previousOwners.put(copy.task(), load);
      offsets.put(copy.task(), Long.MAX_VALUE);
    }
  }

  /** Returns the member that had the task if it has room, or else the one with the fewest tasks. */
  MemberLoad memberFor(Task task, Predicate<MemberLoad> hasRoom) {
    MemberLoad previous = previousOwners.get(task);
    return previous != null && hasRoom.test(previous)
        ? previous
        : Collections.min(members, Comparator.comparingInt(MemberLoad::size));
  }

  /** Returns the value of a client tag, which is the same for all members of a process. */
  @Nullable String tag(String key) {
    return members.get(0).member.metadata.tags().get(key);
  }
}
