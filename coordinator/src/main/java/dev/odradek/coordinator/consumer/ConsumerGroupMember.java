package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.MemberDeadlines;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One member of a consumer group. Only the {@link ConsumerGroupStore} changes its stored fields.
 */
final class ConsumerGroupMember {
  /** The heap of one partition in the target assignment, or in the current assignment. */
  static final int PARTITION_BYTES = 100;

  /** The assignment of a member that has no record of one. */
  static final CurrentAssignment<PartitionId> NO_ASSIGNMENT =
      new CurrentAssignment<>(0, -1, Map.of(), Map.of(), false);

  private static final int BASE_BYTES = 700;

  final String id;
  ConsumerMemberMetadata metadata = ConsumerMemberMetadata.BLANK;
  CurrentAssignment<PartitionId> assignment = NO_ASSIGNMENT;
  Set<PartitionId> target = Set.of();

  /**
   * The topics that the member's pattern may match. Null until this coordinator gets a heartbeat
   * from it.
   */
  @Nullable Predicate<String> mayDescribe;

  /** The rebalance timeout is for revoking partitions or, if it is classic, to join or to sync. */
  final MemberDeadlines deadlines = new MemberDeadlines();

  ConsumerGroupMember(String id) {
    this.id = id;
  }

  /** Returns an estimate of its heap. */
  long sizeBytes() {
    long partitions =
        (long) target.size() + assignment.assigned().size() + assignment.pendingRevocation().size();
    return BASE_BYTES + HeapSizes.of(id) + metadata.sizeBytes() + partitions * PARTITION_BYTES;
  }

  boolean isClassic() {
    return metadata.classic() != null;
  }

  /** Restarts the session. A classic member has its own timeout in place of the group's. */
  void renewSession(int groupTimeoutMs, GroupOperation operation) {
    ClassicMemberMetadata classic = metadata.classic();
    deadlines.renewSession(
        classic == null ? groupTimeoutMs : classic.sessionTimeoutMs(), operation);
  }

  void expireSession(GroupOperation operation) {
    deadlines.renewSession(0, operation);
  }

  /** Starts the rebalance timeout. If it is already running, its deadline stays. */
  void startRebalanceTimeout(GroupOperation operation) {
    deadlines.startRebalanceTimeout(metadata.rebalanceTimeoutMs(), operation);
  }

  void cancelRebalanceTimeout() {
    deadlines.cancelRebalanceTimeout();
  }
}
