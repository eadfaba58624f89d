package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;

import dev.odradek.coordinator.classic.ClassicGroup;
import dev.odradek.coordinator.consumer.ConsumerGroup;
import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupMembership;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.ConsumerGroupRecord;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which protocol a group uses. It is the consumer protocol from when the first such member joins
 * until only classic members are left, or a classic one joins the empty group. Each change is one
 * batch of records.
 */
public final class GroupProtocols {
  private final String groupId;
  private final GroupCoordinatorConfig config;
  private final ConsumerGroup consumer;
  private ClassicGroup classic;

  GroupProtocols(String groupId, GroupContext groupContext) {
    this.groupId = groupId;
    config = groupContext.config();
    consumer = new ConsumerGroup(groupId, groupContext);
    classic = new ClassicGroup(groupId, config);
  }

  void apply(GroupRecord record) {
    if (record instanceof GroupRecord.ClassicGeneration generation) {
      classic.apply(generation);
    } else {
      consumer.apply((ConsumerGroupRecord) record);
    }
  }

  GroupMembership active() {
    return consumer.exists() ? consumer : classic;
  }

  boolean isBlank() {
    return !classic.exists() && consumer.isBlank();
  }

  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    if (consumer.exists() && !consumer.hasMembers()) {
      // The record keeps the time from which the offsets' retention counts, in case the join fails.
      operation.append(
          new GroupRecord.ClassicGeneration(
              groupId, new GroupMetadataValue().currentStateTimestamp(consumer.emptySinceMs())));
      consumer.appendTombstones(operation);
    }
    operation.afterAppend(pending, () -> active().join(request, joinContext, pending, operation));
    operation.afterAppend(() -> maybeDowngrade(operation));
  }

  public void heartbeat(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    if (!hasRoomFor(heartbeat, operation)) {
      operation.respond(
          pending,
          pending
              .errorResponse()
              .apply(GROUP_MAX_SIZE_REACHED)
              .errorMessage(
                  "The broker's heap has no room for this member. Delete groups that are not in use, or give the broker a larger heap."));
      return;
    }
    String upgradeError = consumer.exists() ? null : upgrade(heartbeat, operation);
    if (upgradeError != null) {
      operation.respond(
          pending, pending.errorResponse().apply(GROUP_ID_NOT_FOUND).errorMessage(upgradeError));
      return;
    }
    operation.afterAppend(pending, () -> consumer.heartbeat(heartbeat, pending, operation));
    operation.afterAppend(() -> maybeDowngrade(operation));
  }

  private boolean hasRoomFor(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    if (heartbeat.request().memberEpoch() < 0 || (!heartbeat.isJoin() && !consumer.exists())) {
      return true;
    }
    // An upgrade unpacks the classic members' assignments, in which a partition takes four bytes.
    long upgradeBytes =
        consumer.exists()
            ? 0
            : ConsumerGroup.sizeOfPartitions(classic.assignmentBytes() / Integer.BYTES);
    return operation.growthLimit().allows(0, consumer.growthBy(heartbeat) + upgradeBytes);
  }

  public List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    List<ErrorCode> errors = active().leave(leaving, operation);
    operation.afterAppend(() -> maybeDowngrade(operation));
    return errors;
  }

  public void expire(GroupOperation operation) {
    active().checkTimeouts(operation);
    operation.afterAppend(() -> maybeDowngrade(operation));
  }

  /**
   * Converts the group to a consumer group. Returns null on success, and otherwise the error
   * message.
   */
  private @Nullable String upgrade(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    if (!heartbeat.isJoin()) {
      return "There is no such group of the consumer protocol.";
    }
    if (classic.hasMembers() && !config.consumer().mayUpgrade()) {
      return "The group has classic members, and group.consumer.migration.policy forbids its upgrade. Stop them first.";
    }
    if (!consumer.convertFromClassic(
        classic.hasMembers() ? classic.toGroupMetadata() : new GroupMetadataValue(), operation)) {
      return "The group has classic members that are not consumers, or have an assignor of their own. Stop them first.";
    }
    classic.appendTombstones(operation);
    operation.afterAppend(
        () -> {
          classic.failWaitingRequests(REBALANCE_IN_PROGRESS, operation);
          classic = new ClassicGroup(groupId, config);
          consumer.onLoaded(operation);
        });
    return null;
  }

  private void maybeDowngrade(GroupOperation operation) {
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

  public void onGenerationAppendFailed(GroupOperation operation) {
    classic.onGenerationAppendFailed(operation);
  }

  /**
   * Fails every request that waits in the group, because this broker has stopped being its
   * coordinator.
   */
  public void failWaitingRequests(GroupOperation operation) {
    classic.failWaitingRequests(NOT_COORDINATOR, operation);
  }

  /** Describes the group, or returns null if it is of another type. */
  public DescribeGroupsResponse.@Nullable DescribedGroup describeClassic() {
    return consumer.exists() ? null : classic.describe();
  }

  /** Describes the group, or returns null if it is of another type. */
  public ConsumerGroupDescribeResponse.@Nullable DescribedGroup describeConsumer() {
    return consumer.exists() ? consumer.describe() : null;
  }
}
