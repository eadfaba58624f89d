package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNRELEASED_INSTANCE_ID;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serves the one request with which a member joins, stays, reports what it has, and leaves. */
record ConsumerHeartbeatProcessor(
    ConsumerGroupStore store, TargetAssignmentBuilder targetBuilder, GroupContext groupContext) {
  /**
   * The heartbeat interval while a change is likely. A member learns of one only from a response,
   * so each step of a reconciliation could otherwise take a full interval.
   */
  private static final int SHORT_INTERVAL_MS = 250;

  void process(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    Set<PartitionId> owned = heartbeat.owned();
    ErrorCode error = heartbeat.isJoin() ? validateJoin(request) : validateMember(request, owned);
    if (error != NONE) {
      operation.respond(
          pending, pending.errorResponse().apply(error).errorMessage(errorMessage(error)));
    } else if (request.memberEpoch() < 0) {
      leave(store.member(request.memberId()), request.memberEpoch(), operation);
      operation.respond(
          pending,
          new ConsumerGroupHeartbeatResponse()
              .memberId(request.memberId())
              .memberEpoch(request.memberEpoch()));
    } else {
      addOrUpdateMember(heartbeat, operation);
      operation.afterAppend(() -> renewSession(store.member(request.memberId()), operation));
      operation.afterAppend(
          () ->
              targetBuilder.setTopicFilter(
                  store.member(request.memberId()), heartbeat.mayDescribe()));
      operation.afterAppend(() -> targetBuilder.maybeUpdate(operation));
      operation.afterAppend(pending, () -> reconcile(heartbeat, owned, pending, operation));
    }
  }

  private ErrorCode validateJoin(ConsumerGroupHeartbeatRequest request) {
    ConsumerGroupMember existing = store.find(request.memberId(), request.instanceId());
    if (existing == null) {
      return store.members().size() < groupContext.config().consumer().maxSize()
          ? NONE
          : GROUP_MAX_SIZE_REACHED;
    }
    // An instance id is free once its member has left for a restart. A classic static member sends
    // nothing when it stops, so it can always be replaced.
    return existing.id.equals(request.memberId())
            || existing.isClassic()
            || existing.assignment.epoch() == ConsumerHeartbeat.STATIC_LEAVE_EPOCH
        ? NONE
        : UNRELEASED_INSTANCE_ID;
  }

  private ErrorCode validateMember(
      ConsumerGroupHeartbeatRequest request, @Nullable Set<PartitionId> owned) {
    ErrorCode error = store.validate(request.memberId(), request.instanceId());
    return error == NONE
            && request.memberEpoch() > 0
            && !store
                .member(request.memberId())
                .assignment
                .acceptsEpoch(request.memberEpoch(), owned)
        ? FENCED_MEMBER_EPOCH
        : error;
  }

  private static String errorMessage(ErrorCode error) {
    return switch (error) {
      case GROUP_MAX_SIZE_REACHED -> "The group is full. Raise group.consumer.max.size.";
      case UNRELEASED_INSTANCE_ID, FENCED_INSTANCE_ID ->
          "Another member has this group.instance.id. Stop it, or wait for its session to end.";
      default ->
          "The member has fallen out of the group. It has to drop its partitions and join again.";
    };
  }

  private void leave(ConsumerGroupMember member, int epoch, GroupOperation operation) {
    if (epoch == ConsumerHeartbeat.STATIC_LEAVE_EPOCH) {
      store.appendAssignment(
          member.id, CurrentAssignment.of(epoch, member.assignment.assigned().keySet()), operation);
      operation.afterAppend(member::cancelRebalanceTimeout);
    } else {
      store.removeMembers(List.of(member), "left", operation);
      operation.afterAppend(targetBuilder::clearIfEmpty);
    }
  }

  private void addOrUpdateMember(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    ConsumerGroupMember existing = store.find(request.memberId(), request.instanceId());
    ConsumerMemberMetadata metadata =
        heartbeat.updateMetadata(
            existing == null || heartbeat.isJoin()
                ? ConsumerMemberMetadata.BLANK
                : existing.metadata);
    if (heartbeat.pattern() != null) {
      targetBuilder.addPattern(metadata.pattern(), heartbeat.pattern());
    }
    store.addOrUpdateMember(request.memberId(), metadata, existing, operation);
  }

  private void renewSession(ConsumerGroupMember member, GroupOperation operation) {
    member.renewSession(groupContext.sessionTimeoutMs(store.groupId), operation);
  }

  private void reconcile(
      ConsumerHeartbeat heartbeat,
      @Nullable Set<PartitionId> owned,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ConsumerGroupMember member = store.member(heartbeat.request().memberId());
    CurrentAssignment next = store.nextAssignment(member, owned);
    if (!next.equals(member.assignment)) {
      store.lostPartitions.add(
          member,
          member.assignment.all().filter(each -> !next.hasOwnedSince(each, next.epoch())).toList(),
          operation);
      store.appendAssignment(member.id, next, operation);
      operation.afterAppend(
          () -> {
            member.cancelRebalanceTimeout();
            if (!next.pendingRevocation().isEmpty()) {
              member.startRebalanceTimeout(operation);
            }
          });
    }
    int intervalMs = groupContext.heartbeatIntervalMs(store.groupId);
    var response =
        new ConsumerGroupHeartbeatResponse()
            .memberId(member.id)
            .memberEpoch(next.epoch())
            .heartbeatIntervalMs(
                next.hasUnreleased() || targetBuilder.expectsChange(operation)
                    ? Math.min(intervalMs, SHORT_INTERVAL_MS)
                    : intervalMs);
    if (heartbeat.isFullRequest()
        || !next.assigned().keySet().equals(member.assignment.assigned().keySet())) {
      response.assignment(
          new ConsumerGroupHeartbeatResponse.Assignment()
              .topicPartitions(
                  PartitionId.byTopic(
                      next.assigned().keySet(),
                      (topicId, indexes) ->
                          new ConsumerGroupHeartbeatResponse.TopicPartitions()
                              .topicId(topicId)
                              .partitions(indexes))));
    }
    operation.respond(pending, response);
  }
}
