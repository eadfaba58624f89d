package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicProtocol;
import dev.odradek.protocol.message.ConsumerProtocolSubscription;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.MalformedException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves classic members in a group that has changed protocol. None of them leads or waits for the
 * others: a join reports what the member has, a sync fetches what it may have, and its generation
 * is its epoch.
 */
record ClassicGuests(Register register, Planner planner, Surroundings surroundings) {
  void join(JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    String instanceId = request.groupInstanceId();
    Subscriber earlier = register.find(request.memberId(), instanceId);
    ErrorCode error = checkJoin(request, earlier);
    if (error != NONE) {
      step.refuse(reply, error);
      return;
    }
    String memberId =
        request.memberId().isEmpty() ? joiner.newMemberId(instanceId) : request.memberId();
    if (request.memberId().isEmpty() && instanceId == null && joiner.canJoinAgainWithId()) {
      step.answer(reply, reply.refusal().apply(MEMBER_ID_REQUIRED).memberId(memberId));
      return;
    }
    ConsumerProtocolSubscription subscription;
    try {
      subscription = ClassicBytes.subscription(request.protocols().get(0).metadata());
    } catch (MalformedException e) {
      step.refuse(reply, INCONSISTENT_GROUP_PROTOCOL);
      return;
    }
    Profile profile = profile(request, joiner, subscription);
    if (!step.room().admits(0, register.growthBy(memberId, profile, earlier))) {
      step.refuse(reply, GROUP_MAX_SIZE_REACHED);
      return;
    }
    register.enrol(memberId, profile, earlier, step);
    step.then(() -> renewSession(register.member(memberId), step));
    step.then(() -> planner.plan(step));
    step.then(
        reply,
        () -> advance(register.member(memberId), bytes().ownedIn(subscription), reply, step));
  }

  private ErrorCode checkJoin(JoinGroupRequest request, @Nullable Subscriber earlier) {
    if (!surroundings.settings().allowsSessionOf(request.sessionTimeoutMs())) {
      return INVALID_SESSION_TIMEOUT;
    }
    if (!request.protocolType().equals(ClassicBytes.PROTOCOL_TYPE)
        || request.protocols().stream().noneMatch(each -> doAllSupport(each.name()))) {
      return INCONSISTENT_GROUP_PROTOCOL;
    }
    if (request.groupInstanceId() != null && !request.memberId().isEmpty()) {
      return register.check(request.memberId(), request.groupInstanceId());
    }
    return earlier == null
            && register.members().size() >= surroundings.settings().consumer().maxSize()
        ? GROUP_MAX_SIZE_REACHED
        : NONE;
  }

  /** They need one in common, for when the group is theirs again. */
  boolean doAllSupport(String protocol) {
    return register.members().stream()
        .allMatch(member -> !member.isClassic() || member.profile.protocol(protocol) != null);
  }

  private static Profile profile(
      JoinGroupRequest request, Joiner joiner, ConsumerProtocolSubscription subscription) {
    var classic =
        new ClassicMemberMetadata()
            .sessionTimeoutMs(request.sessionTimeoutMs())
            .supportedProtocols(
                request.protocols().stream()
                    .map(each -> new ClassicProtocol().name(each.name()).metadata(each.metadata()))
                    .toList());
    return new Profile(
        request.groupInstanceId(),
        subscription.rackId(),
        joiner.clientId(),
        joiner.host(),
        Set.copyOf(subscription.topics()),
        "",
        request.rebalanceTimeoutMs() < 0
            ? request.sessionTimeoutMs()
            : request.rebalanceTimeoutMs(),
        null,
        classic);
  }

  private void advance(
      Subscriber member, Set<PartitionId> owned, Reply<JoinGroupResponse> reply, Step step) {
    Holding next = register.nextHolding(member, owned);
    if (!next.equals(member.holding)) {
      register.storeHolding(member.id, next, step);
      member.endDuty();
    }
    member.startDuty(step);
    step.answer(
        reply,
        new JoinGroupResponse()
            .memberId(member.id)
            .generationId(next.epoch())
            .protocolType(ClassicBytes.PROTOCOL_TYPE)
            .protocolName(member.profile.protocols().get(0).name()));
  }

  void sync(SyncGroupRequest request, Reply<SyncGroupResponse> reply, Step step) {
    ErrorCode error =
        check(new Claim(request.memberId(), request.groupInstanceId(), request.generationId()));
    if (error != NONE) {
      step.refuse(reply, error);
      return;
    }
    Subscriber member = register.member(request.memberId());
    String protocol =
        requireNonNullElse(request.protocolName(), member.profile.protocols().get(0).name());
    if (member.profile.protocol(protocol) == null
        || !requireNonNullElse(request.protocolType(), ClassicBytes.PROTOCOL_TYPE)
            .equals(ClassicBytes.PROTOCOL_TYPE)) {
      step.refuse(reply, INCONSISTENT_GROUP_PROTOCOL);
      return;
    }
    renewSession(member, step);
    if (member.holding.revoking().isEmpty()) {
      member.endDuty();
    }
    step.answer(
        reply,
        new SyncGroupResponse()
            .protocolType(ClassicBytes.PROTOCOL_TYPE)
            .protocolName(protocol)
            .assignment(bytes().assignmentOf(member)));
  }

  ErrorCode heartbeat(Claim claim, Step step) {
    ErrorCode error = check(claim);
    if (error != NONE) {
      return error;
    }
    Subscriber member = register.member(claim.memberId());
    renewSession(member, step);
    planner.plan(step); // It hears of a new plan at its next heartbeat.
    if (member.holding.revoking().isEmpty()
        && register.nextHolding(member, null).equals(member.holding)) {
      return NONE;
    }
    member.startDuty(step);
    return REBALANCE_IN_PROGRESS;
  }

  private ErrorCode check(Claim claim) {
    ErrorCode error = register.check(claim.memberId(), claim.instanceId());
    if (error != NONE) {
      return error;
    }
    Subscriber member = register.member(claim.memberId());
    return !member.isClassic()
        ? UNKNOWN_MEMBER_ID
        : member.holding.epoch() == claim.generation() ? NONE : ILLEGAL_GENERATION;
  }

  private void renewSession(Subscriber member, Step step) {
    member.renewSession(surroundings.sessionTimeoutMs(register.groupId), step);
  }

  private ClassicBytes bytes() {
    return new ClassicBytes(surroundings.cluster().get());
  }
}
