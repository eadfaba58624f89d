package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNRELEASED_INSTANCE_ID;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves ConsumerGroupHeartbeat, the one request with which a member joins, stays alive, reports
 * what it owns, learns its assignment and leaves.
 *
 * <p>A heartbeat goes through four steps, and each sees the records of those before it:
 *
 * <ol>
 *   <li>The member's id and epoch are validated.
 *   <li>Changes to its metadata are stored. A new subscription bumps the group epoch.
 *   <li>The {@link TargetAssignmentBuilder} brings the target assignment up to date.
 *   <li>The member takes one step towards its target, as {@link
 *       dev.odradek.coordinator.assign.AssignmentReconciler} explains. The response carries its
 *       member epoch and, if that is news, its assignment.
 * </ol>
 */
public record ConsumerHeartbeatProcessor(
    ConsumerGroupStore store, TargetAssignmentBuilder targetBuilder, GroupContext groupContext) {

  public void process(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    ErrorCode error = validate(heartbeat);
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
      boolean hasNewSubscription = addOrUpdateMember(heartbeat, operation);
      operation.afterAppend(() -> renewSession(store.member(request.memberId()), operation));
      operation.afterAppend(
          () ->
              targetBuilder.setTopicFilter(
                  store.member(request.memberId()), heartbeat.mayDescribe()));
      operation.afterAppend(() -> targetBuilder.maybeUpdate(operation));
      operation.afterAppend(
          pending, () -> reconcile(heartbeat, hasNewSubscription, pending, operation));
    }
  }

  /** Returns the member that has the request's instance id, or else its member id. */
  private @Nullable ConsumerGroupMember find(ConsumerGroupHeartbeatRequest request) {
    ConsumerGroupMember member = store.find(request.memberId(), request.instanceId());
    return member != null ? member : store.find(request.memberId(), null);
  }

  private ErrorCode validate(ConsumerHeartbeat heartbeat) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    ConsumerGroupMember existing = find(request);
    if (existing == null
        && request.memberEpoch() >= 0
        && store.members().size() >= groupContext.config().consumer().maxSize()) {
      return GROUP_MAX_SIZE_REACHED;
    }
    if (heartbeat.isJoin()) {
      return existing == null || mayReplace(existing, request) ? NONE : UNRELEASED_INSTANCE_ID;
    }
    ErrorCode error = store.validate(request.memberId(), request.instanceId());
    return error == NONE
            && request.memberEpoch() > 0
            && !heartbeat.hasValidEpoch(store.member(request.memberId()).assignment)
        ? FENCED_MEMBER_EPOCH
        : error;
  }

  /**
   * An instance id is free once its member has left for a restart. A classic static member sends
   * nothing when it stops, so it can always be replaced. Unlike in Kafka, a member may also join
   * again under its own id, as it does when it has missed the response to its join.
   */
  private static boolean mayReplace(
      ConsumerGroupMember existing, ConsumerGroupHeartbeatRequest request) {
    return existing.id.equals(request.memberId())
        || existing.isClassic()
        || existing.assignment.epoch() == ConsumerHeartbeat.STATIC_LEAVE_EPOCH;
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

  /** Returns true if an existing member has changed its subscription. */
  private boolean addOrUpdateMember(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    ConsumerGroupMember existing = find(heartbeat.request());
    ConsumerMemberMetadata metadata = metadataAfter(heartbeat, existing);
    if (heartbeat.pattern() != null) {
      targetBuilder.addPattern(metadata.pattern(), heartbeat.pattern());
    }
    store.addOrUpdateMember(
        heartbeat.request().memberId(),
        metadata,
        existing,
        targetBuilder.changesAssignor(existing, metadata),
        operation);
    return existing != null && !existing.metadata.hasSameSubscription(metadata);
  }

  private void renewSession(ConsumerGroupMember member, GroupOperation operation) {
    member.renewSession(groupContext.sessionTimeoutMs(store.groupId), operation);
  }

  private void reconcile(
      ConsumerHeartbeat heartbeat,
      boolean hasNewSubscription,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ConsumerGroupMember member = store.member(heartbeat.request().memberId());
    CurrentAssignment<PartitionId> step = store.nextAssignment(member, heartbeat.owned());
    // A member that is still revoking takes no step, but gives up at once what it unsubscribes
    // from.
    CurrentAssignment<PartitionId> next =
        hasNewSubscription && !step.pendingRevocation().isEmpty()
            ? step.revoking(targetBuilder.isUnsubscribed(member))
            : step;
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
    // No record shows that this is still the coordinator, and its successor may have moved these
    // partitions.
    Set<PartitionId> reported = heartbeat.owned();
    if (next.equals(member.assignment)
        && reported != null
        && !reported.containsAll(next.assigned().keySet())) {
      operation.confirmLeadership();
    }
    int intervalMs = groupContext.heartbeatIntervalMs(store.groupId);
    var response =
        new ConsumerGroupHeartbeatResponse()
            .memberId(member.id)
            .memberEpoch(next.epoch())
            .heartbeatIntervalMs(
                next.hasUnreleased() || targetBuilder.expectsChange(operation)
                    ? Math.min(intervalMs, GroupContext.SHORT_HEARTBEAT_INTERVAL_MS)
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

  /** Returns about how many bytes processing the heartbeat would add. */
  public long growthBy(ConsumerHeartbeat heartbeat) {
    ConsumerGroupMember existing = find(heartbeat.request());
    if (existing == null && !heartbeat.isJoin()) {
      return 0;
    }
    ConsumerMemberMetadata metadata = metadataAfter(heartbeat, existing);
    long memberBytes = store.growthBy(heartbeat.request().memberId(), metadata, existing);
    if (store.hasMembers()) {
      // The target builder checks the budget before it assigns more partitions.
      return memberBytes;
    }
    ClusterSnapshot cluster = groupContext.cluster().get();
    return memberBytes
        + TargetAssignmentBuilder.sizeOfPartitions(
            metadata.topics().stream()
                .map(cluster::topic)
                .filter(Objects::nonNull)
                .mapToLong(topic -> topic.partitions().size())
                .sum());
  }

  private static ConsumerMemberMetadata metadataAfter(
      ConsumerHeartbeat heartbeat, @Nullable ConsumerGroupMember existing) {
    return heartbeat.updateMetadata(
        existing == null ? ConsumerMemberMetadata.BLANK : existing.metadata);
  }
}
