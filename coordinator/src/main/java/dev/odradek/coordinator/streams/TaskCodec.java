package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.protocol.message.StreamsGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.StreamsGroupCurrentMemberAssignmentValue.TaskIds;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMemberValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Converts a member's target and current assignment to their records, and back. */
final class TaskCodec {
  private static final byte STABLE = 1;
  private static final byte UNREVOKED_TASKS = 2;
  private static final byte UNRELEASED_TASKS = 3;

  private TaskCodec() {}

  static StreamsGroupTargetAssignmentMemberValue encodeTarget(Set<TaskCopy> target) {
    BiFunction<String, List<Integer>, StreamsGroupTargetAssignmentMemberValue.TaskIds> toIds =
        (id, partitions) ->
            new StreamsGroupTargetAssignmentMemberValue.TaskIds()
                .subtopologyId(id)
                .partitions(partitions);
    return new StreamsGroupTargetAssignmentMemberValue()
        .activeTasks(TaskCopy.bySubtopology(target, true, toIds))
        .standbyTasks(TaskCopy.bySubtopology(target, false, toIds));
  }

  static Set<TaskCopy> decodeTarget(StreamsGroupTargetAssignmentMemberValue stored) {
    return Stream.of(
            decodeTarget(stored.activeTasks(), true),
            decodeTarget(stored.standbyTasks(), false),
            decodeTarget(stored.warmupTasks(), false))
        .flatMap(copies -> copies)
        .collect(toSet());
  }

  private static Stream<TaskCopy> decodeTarget(
      List<StreamsGroupTargetAssignmentMemberValue.TaskIds> lists, boolean areActive) {
    return TaskCopy.allIn(
        lists, areActive, list -> list.subtopologyId(), list -> list.partitions());
  }

  static StreamsGroupCurrentMemberAssignmentValue encode(CurrentAssignment<TaskCopy> current) {
    return new StreamsGroupCurrentMemberAssignmentValue()
        .memberEpoch(current.epoch())
        .previousMemberEpoch(current.previousEpoch())
        .state(
            current.isStable()
                ? STABLE
                : current.hasUnreleased() ? UNRELEASED_TASKS : UNREVOKED_TASKS)
        .activeTasks(encode(current.assigned(), true))
        .standbyTasks(encode(current.assigned(), false))
        .activeTasksPendingRevocation(encode(current.pendingRevocation(), true))
        .standbyTasksPendingRevocation(encode(current.pendingRevocation(), false));
  }

  /** Only an active task commits offsets, so the epoch at which a standby came is not stored. */
  private static List<TaskIds> encode(Map<TaskCopy, Integer> sinceEpochs, boolean areActive) {
    return TaskCopy.bySubtopology(
        sinceEpochs.keySet(),
        areActive,
        (id, partitions) ->
            new TaskIds()
                .subtopologyId(id)
                .partitions(partitions)
                .assignmentEpochs(
                    areActive
                        ? partitions.stream()
                            .map(
                                each ->
                                    requireNonNull(sinceEpochs.get(new Task(id, each).active())))
                            .toList()
                        : null));
  }

  static CurrentAssignment<TaskCopy> decode(StreamsGroupCurrentMemberAssignmentValue stored) {
    int epoch = stored.memberEpoch();
    Map<TaskCopy, Integer> assigned = new HashMap<>();
    decode(stored.activeTasks(), true, epoch, assigned);
    decode(stored.standbyTasks(), false, epoch, assigned);
    decode(stored.warmupTasks(), false, epoch, assigned);
    Map<TaskCopy, Integer> revoking = new HashMap<>();
    decode(stored.activeTasksPendingRevocation(), true, epoch, revoking);
    decode(stored.standbyTasksPendingRevocation(), false, epoch, revoking);
    decode(stored.warmupTasksPendingRevocation(), false, epoch, revoking);
    return new CurrentAssignment<>(
        epoch,
        stored.previousMemberEpoch(),
        assigned,
        revoking,
        stored.state() == UNRELEASED_TASKS);
  }

  private static void decode(
      List<TaskIds> lists, boolean areActive, int memberEpoch, Map<TaskCopy, Integer> into) {
    for (TaskIds list : lists) {
      List<Integer> epochs = requireNonNullElse(list.assignmentEpochs(), List.of());
      for (int i = 0; i < list.partitions().size(); i++) {
        into.put(
            new TaskCopy(new Task(list.subtopologyId(), list.partitions().get(i)), areActive),
            i < epochs.size() ? epochs.get(i) : Math.max(0, memberEpoch));
      }
    }
  }
}
