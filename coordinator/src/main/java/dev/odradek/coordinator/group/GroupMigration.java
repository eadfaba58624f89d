package dev.odradek.coordinator.group;

import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.coordinator.consumer.TargetAssignmentBuilder;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.message.GroupMetadataValue;
import org.jspecify.annotations.Nullable;

/**
 * Converts a classic group to a consumer group and back, without stopping its members (KIP-848). A
 * group is upgraded when a member of the consumer protocol joins. It is downgraded when only
 * classic members are left, or when a classic member joins it while it is empty. A classic group
 * becomes a streams group, and back, only while it is empty.
 *
 * <p>The new type's records and the old type's tombstones are one batch, so the next coordinator
 * finds the group wholly in one type or in the other.
 */
record GroupMigration(
    String groupId, ClassicGroup classic, ConsumerGroup consumer, GroupCoordinatorConfig config) {
  /** Returns about how many bytes an upgrade adds by unpacking the classic members' assignments. */
  long upgradeBytes() {
    // A partition takes four bytes of a classic assignment.
    return TargetAssignmentBuilder.sizeOfPartitions(classic.assignmentBytes() / Integer.BYTES);
  }

  /**
   * Converts the group to a consumer group. Returns null on success, and otherwise the error
   * message.
   */
  @Nullable String upgrade(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    if (!heartbeat.isJoin()) {
      return "There is no such group of the consumer protocol.";
    }
    if (classic.hasMembers() && !config.consumer().mayUpgrade()) {
      return "The group has classic members, and group.consumer.migration.policy forbids its upgrade. Stop them first.";
    }
    GroupMetadataValue state =
        classic.hasMembers() ? classic.toGroupMetadata() : new GroupMetadataValue();
    if (state.members().size() > config.consumer().maxSize()) {
      return "The group has more classic members than group.consumer.max.size. Raise that, or stop some of them.";
    }
    if (!consumer.convertFromClassic(state, operation)) {
      return "The group has classic members that are not consumers, or have an assignor of their own. Stop them first.";
    }
    classic.appendTombstones(operation);
    operation.afterAppend(
        () -> {
          classic.reset(operation);
          consumer.onLoaded(operation);
        });
    return null;
  }

  /** Downgrades a consumer group that has only classic members, if the config allows it. */
  void maybeDowngrade(GroupOperation operation) {
    GroupMetadataValue state = config.consumer().mayDowngrade() ? consumer.toClassic() : null;
    if (state != null && state.members().size() <= config.maxSize()) {
      consumer.appendTombstones(operation);
      operation.append(
          new GroupRecord.ClassicGeneration(
              groupId, state.currentStateTimestamp(operation.wallMs())));
      operation.afterAppend(
          () -> {
            classic.onLoaded(operation);
            classic.rebalance("only classic members are left", operation);
          });
    }
  }

  /** Makes an empty consumer or streams group a classic one, whatever the migration policy is. */
  void downgradeIfEmpty(GroupType current, GroupOperation operation) {
    if (!current.equals(classic) && current.isEmpty()) {
      // The record keeps the time from which the offsets' retention counts, in case the join fails.
      operation.append(
          new GroupRecord.ClassicGeneration(
              groupId, new GroupMetadataValue().currentStateTimestamp(current.emptySinceMs())));
      current.appendTombstones(operation);
    }
  }

  /** Removes an empty classic group, whose offsets pass to the type that is being created. */
  void removeEmptyClassic(GroupOperation operation) {
    if (classic.exists()) {
      classic.appendTombstones(operation);
      operation.afterAppend(() -> classic.reset(operation));
    }
  }
}
