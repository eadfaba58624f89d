package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import java.util.List;

/**
 * Serves JoinGroup in a classic group. A join is rejected, is given a member id to join again with,
 * gets the current generation, or waits in a {@link ClassicRebalance}.
 */
public record ClassicJoin(
    ClassicMembers members, ClassicRebalance rebalance, GroupCoordinatorConfig config) {
  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    if (!config.allowsSessionTimeout(request.sessionTimeoutMs())) {
      operation.reject(pending, INVALID_SESSION_TIMEOUT);
    } else if (!supportsProtocols(request)) {
      operation.reject(pending, INCONSISTENT_GROUP_PROTOCOL);
    } else if (!operation.growthLimit().allows(0, growthBy(request, joinContext))) {
      operation.reject(pending, GROUP_MAX_SIZE_REACHED);
    } else if (request.memberId().isEmpty()) {
      joinWithoutMemberId(request, joinContext, pending, operation);
    } else if (request.groupInstanceId() == null && members.removePending(request.memberId())) {
      addMember(request.memberId(), request, joinContext, pending, operation);
    } else {
      rejoin(request, pending, operation);
    }
  }

  private boolean supportsProtocols(JoinGroupRequest request) {
    return !request.protocolType().isEmpty()
        && (members.isEmpty() || request.protocolType().equals(rebalance.protocolType()))
        && request.protocols().stream().anyMatch(protocol -> members.allSupport(protocol.name()));
  }

  private long growthBy(JoinGroupRequest request, JoinContext joinContext) {
    String instanceId = request.groupInstanceId();
    ClassicGroupMember existing =
        instanceId == null ? members.find(request.memberId()) : members.findStatic(instanceId);
    String memberId =
        request.memberId().isEmpty() ? joinContext.newMemberId(instanceId) : request.memberId();
    var replacement =
        new ClassicGroupMember(memberId, instanceId, joinContext.clientId(), joinContext.host());
    replacement.protocols = ClassicGroupMember.protocolsIn(request);
    return replacement.sizeBytes()
        + (existing == null ? HeapSizes.of(request.protocolType()) : -existing.sizeBytes());
  }

  private void joinWithoutMemberId(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    String memberId = joinContext.newMemberId(request.groupInstanceId());
    ClassicGroupMember existing = members.findStatic(request.groupInstanceId());
    if (existing != null) {
      var replacement =
          new ClassicGroupMember(
              memberId, existing.instanceId, joinContext.clientId(), joinContext.host());
      replaceStaticMember(existing, replacement, request, joinContext, pending, operation);
    } else if (request.groupInstanceId() == null
        && joinContext.requiresKnownMemberId()
        && !isFull()) {
      // The client has to join again with this id (KIP-394). Otherwise one that times out and
      // retries would leave a member behind each time.
      members.addPending(
          memberId, operation.scheduleTimeoutCheck(operation.nowMs() + request.sessionTimeoutMs()));
      operation.respond(
          pending, pending.errorResponse().apply(MEMBER_ID_REQUIRED).memberId(memberId));
    } else {
      addMember(memberId, request, joinContext, pending, operation);
    }
  }

  private boolean isFull() {
    return members.size() >= config.maxSize();
  }

  private void addMember(
      String memberId,
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    if (isFull()) {
      operation.reject(pending, GROUP_MAX_SIZE_REACHED);
      rebalance.maybeCompleteJoinPhase(operation);
      return;
    }
    var member =
        new ClassicGroupMember(
            memberId, request.groupInstanceId(), joinContext.clientId(), joinContext.host());
    rebalance.add(member, request.protocolType(), operation);
    members.update(member, request);
    rebalance.awaitNextGeneration(member, "joined", pending, operation);
  }

  /**
   * Replaces a static member with its restarted instance (KIP-345). That needs no rebalance if the
   * group is stable and its protocol stays the same.
   */
  private void replaceStaticMember(
      ClassicGroupMember existing,
      ClassicGroupMember replacement,
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    rebalance.replace(existing, replacement, operation);
    members.update(replacement, request);
    if (rebalance.state() != ClassicGroupState.STABLE
        || !members.selectProtocol().equals(rebalance.protocol())) {
      rebalance.awaitNextGeneration(replacement, "restarted", pending, operation);
      return;
    }
    JoinGroupResponse response = rebalance.joinResponse(replacement);
    if (rebalance.isLeader(replacement) && joinContext.supportsSkippingAssignment()) {
      response.skipAssignment(true);
    } else if (rebalance.isLeader(replacement)) {
      // An older client is told that another member leads. As the leader it would compute an
      // assignment, which a stable group ignores.
      response.leader(existing.id).members(List.of());
    }
    replacement.renewSession(operation);
    rebalance.appendGeneration(operation);
    operation.respond(pending, response);
  }

  private void rejoin(
      JoinGroupRequest request,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    ErrorCode error = members.validate(request.memberId(), request.groupInstanceId());
    if (error != NONE) {
      operation.reject(pending, error);
      return;
    }
    ClassicGroupMember member = requireNonNull(members.find(request.memberId()));
    boolean onlyMissedTheResponse =
        member.hasSameProtocols(ClassicGroupMember.protocolsIn(request))
            && switch (rebalance.state()) {
              case COMPLETING_REBALANCE -> true;
              // The leader joins again to force a new assignment, as when a topic has gained
              // partitions.
              case STABLE -> !rebalance.isLeader(member);
              case EMPTY, PREPARING_REBALANCE -> false;
            };
    if (onlyMissedTheResponse) {
      member.renewSession(operation);
      operation.respond(pending, rebalance.joinResponse(member));
    } else {
      members.update(member, request);
      rebalance.awaitNextGeneration(
          member, "joined again" + Rebalance.describeReason(request.reason()), pending, operation);
    }
  }
}
