package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import java.util.List;

/** Decides what a JoinGroup leads to: a refusal, an id, the current generation or a rebalance. */
record Admission(Roster roster, Rebalancer rebalancer, GroupSettings settings) {
  void join(JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    if (!settings.allowsSessionOf(request.sessionTimeoutMs())) {
      step.refuse(reply, INVALID_SESSION_TIMEOUT);
    } else if (!fitsProtocols(request)) {
      step.refuse(reply, INCONSISTENT_GROUP_PROTOCOL);
    } else if (!step.room().admits(0, growthBy(request, joiner))) {
      step.refuse(reply, GROUP_MAX_SIZE_REACHED);
    } else if (request.memberId().isEmpty()) {
      joinWithoutId(request, joiner, reply, step);
    } else if (request.groupInstanceId() == null && roster.takeInvitation(request.memberId())) {
      admit(request.memberId(), request, joiner, reply, step);
    } else {
      rejoin(request, reply, step);
    }
  }

  private boolean fitsProtocols(JoinGroupRequest request) {
    return !request.protocolType().isEmpty()
        && (roster.isEmpty() || request.protocolType().equals(rebalancer.protocolType()))
        && request.protocols().stream().anyMatch(protocol -> roster.allSupport(protocol.name()));
  }

  private long growthBy(JoinGroupRequest request, Joiner joiner) {
    String instanceId = request.groupInstanceId();
    Member earlier =
        instanceId == null ? roster.find(request.memberId()) : roster.findStatic(instanceId);
    String memberId =
        request.memberId().isEmpty() ? joiner.newMemberId(instanceId) : request.memberId();
    var later = new Member(memberId, instanceId, joiner.clientId(), joiner.host());
    later.protocols = Member.protocolsIn(request);
    return later.sizeBytes()
        + (earlier == null ? Sizes.of(request.protocolType()) : -earlier.sizeBytes());
  }

  private void joinWithoutId(
      JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    String memberId = joiner.newMemberId(request.groupInstanceId());
    Member earlier = roster.findStatic(request.groupInstanceId());
    if (earlier != null) {
      var later = new Member(memberId, earlier.instanceId, joiner.clientId(), joiner.host());
      succeed(earlier, later, request, joiner, reply, step);
    } else if (request.groupInstanceId() == null && joiner.canJoinAgainWithId() && !isFull()) {
      // A client that gives up waiting and retries would otherwise leave a ghost member each time.
      roster.invite(memberId, step.wakeAt(step.nowMs() + request.sessionTimeoutMs()));
      step.answer(reply, reply.refusal().apply(MEMBER_ID_REQUIRED).memberId(memberId));
    } else {
      admit(memberId, request, joiner, reply, step);
    }
  }

  private boolean isFull() {
    return roster.size() >= settings.maxSize();
  }

  private void admit(
      String memberId,
      JoinGroupRequest request,
      Joiner joiner,
      Reply<JoinGroupResponse> reply,
      Step step) {
    if (isFull()) {
      step.refuse(reply, GROUP_MAX_SIZE_REACHED);
      rebalancer.finishJoinsIfDue(step);
      return;
    }
    var member = new Member(memberId, request.groupInstanceId(), joiner.clientId(), joiner.host());
    rebalancer.add(member, request.protocolType(), step);
    roster.update(member, request);
    rebalancer.awaitNextGeneration(member, "joined", reply, step);
  }

  /** A static member that restarts disturbs nobody, provided that the group is at rest. */
  private void succeed(
      Member earlier,
      Member later,
      JoinGroupRequest request,
      Joiner joiner,
      Reply<JoinGroupResponse> reply,
      Step step) {
    rebalancer.replace(earlier, later, step);
    roster.update(later, request);
    if (rebalancer.phase() != Phase.STABLE
        || !roster.electProtocol().equals(rebalancer.protocol())) {
      rebalancer.awaitNextGeneration(later, "restarted", reply, step);
      return;
    }
    JoinGroupResponse response = rebalancer.joinResponse(later);
    if (rebalancer.isLeader(later) && joiner.canSkipAssignment()) {
      response.skipAssignment(true);
    } else if (rebalancer.isLeader(later)) {
      // An older client that heard that it leads would assign, and a stable group ignores that.
      response.leader(earlier.id).members(List.of());
    }
    later.renewSession(step);
    rebalancer.store(step);
    step.answer(reply, response);
  }

  private void rejoin(JoinGroupRequest request, Reply<JoinGroupResponse> reply, Step step) {
    ErrorCode error = roster.check(request.memberId(), request.groupInstanceId());
    if (error != NONE) {
      step.refuse(reply, error);
      return;
    }
    Member member = requireNonNull(roster.find(request.memberId()));
    boolean onlyMissedTheAnswer =
        member.hasExactly(Member.protocolsIn(request))
            && switch (rebalancer.phase()) {
              case COMPLETING_REBALANCE -> true;
              // A leader joins again when it wants to assign again, as when a topic has grown.
              case STABLE -> !rebalancer.isLeader(member);
              case EMPTY, PREPARING_REBALANCE -> false;
            };
    if (onlyMissedTheAnswer) {
      member.renewSession(step);
      step.answer(reply, rebalancer.joinResponse(member));
    } else {
      roster.update(member, request);
      rebalancer.awaitNextGeneration(
          member, "joined again" + Rebalance.saying(request.reason()), reply, step);
    }
  }
}
