package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.MemberDeadlines;
import java.util.Map;
import java.util.Set;

/**
 * One member of a streams group, which is one stream thread. Only the {@link StreamsGroupStore}
 * changes what counts towards its size.
 */
final class StreamsGroupMember {
  /** The heap of a task in the target, in the current assignment or among the reported offsets. */
  static final int TASK_BYTES = 150;

  static final int BASE_BYTES = 900;

  /** The assignment of a member that has no record of one. */
  static final CurrentAssignment<TaskCopy> NO_ASSIGNMENT =
      new CurrentAssignment<>(0, -1, Map.of(), Map.of(), false);

  final String id;
  final MemberDeadlines deadlines = new MemberDeadlines();
  StreamsMemberMetadata metadata = StreamsMemberMetadata.BLANK;
  CurrentAssignment<TaskCopy> assignment = NO_ASSIGNMENT;
  Set<TaskCopy> target = Set.of();

  /**
   * How far the local state of each task has come, summed over its changelogs. It is not stored.
   */
  Map<Task, Long> offsets = Map.of();

  Map<Task, Long> endOffsets = Map.of();

  /** Whether this coordinator has had a heartbeat from the member. */
  boolean isHeardFrom;

  StreamsGroupMember(String id) {
    this.id = id;
  }

  /** A member that names no process is a process of its own. */
  String process() {
    return metadata.processId().isEmpty() ? id : metadata.processId();
  }

  /** Returns true for a static member that has left for a restart. */
  boolean isAway() {
    return assignment.epoch() == StreamsHeartbeat.STATIC_LEAVE_EPOCH;
  }

  /** Starts the rebalance timeout anew if the member has tasks to revoke, and otherwise ends it. */
  void resetRebalanceTimeout(GroupOperation operation) {
    deadlines.cancelRebalanceTimeout();
    if (!assignment.pendingRevocation().isEmpty()) {
      deadlines.startRebalanceTimeout(metadata.rebalanceTimeoutMs(), operation);
    }
  }

  /** Returns an estimate of its heap. */
  long sizeBytes() {
    long tasks =
        (long) target.size() + assignment.assigned().size() + assignment.pendingRevocation().size();
    return BASE_BYTES
        + HeapSizes.of(id)
        + metadata.sizeBytes()
        + (tasks + offsets.size() + endOffsets.size()) * TASK_BYTES;
  }
}
