package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a classic group through its {@link ClassicGroupState}s, from one generation to the next.
 */
final class ClassicRebalance {
  private final String groupId;
  private final ClassicMembers members;
  private final int initialDelayMs;

  private ClassicGroupState state = ClassicGroupState.EMPTY;
  private int generation;
  private String protocolType = "";
  private @Nullable String protocol;
  private String leaderId = "";

  /** When members that have not joined, or later those that have not synced, are left behind. */
  private long deadlineMs = GroupOperation.NEVER;

  /** While set, a new group waits for further members. */
  private @Nullable Long initialDelayUntilMs;

  /** An empty group's first round does not wait for those who have only asked for an id. */
  private boolean isInitialRebalance;

  ClassicRebalance(String groupId, ClassicMembers members, int initialDelayMs) {
    this.groupId = groupId;
    this.members = members;
    this.initialDelayMs = initialDelayMs;
  }

  ClassicGroupState state() {
    return state;
  }

  int generation() {
    return generation;
  }

  String protocolType() {
    return protocolType;
  }

  @Nullable String protocol() {
    return protocol;
  }

  boolean isLeader(ClassicGroupMember member) {
    return member.id.equals(leaderId);
  }

  void add(ClassicGroupMember member, String memberProtocolType, GroupOperation operation) {
    protocolType = memberProtocolType;
    members.add(member);
    if (initialDelayMs > 0 && (state == ClassicGroupState.EMPTY || initialDelayUntilMs != null)) {
      initialDelayUntilMs = operation.scheduleTimeoutCheck(operation.nowMs() + initialDelayMs);
    }
  }

  /** A static member's next life takes over its assignment, and its lead if it had it. */
  void replace(
      ClassicGroupMember existing, ClassicGroupMember replacement, GroupOperation operation) {
    remove(existing, FENCED_INSTANCE_ID, operation);
    replacement.assignment = existing.assignment;
    members.add(replacement);
    leaderId = isLeader(existing) ? replacement.id : leaderId;
  }

  void remove(ClassicGroupMember member, ErrorCode errorIfWaiting, GroupOperation operation) {
    member.failJoin(errorIfWaiting, operation);
    member.failSync(errorIfWaiting, operation);
    members.remove(member);
  }

  /** Holds the reply until the next generation starts. */
  void awaitNextGeneration(
      ClassicGroupMember member,
      String action,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    member.failJoin(REBALANCE_IN_PROGRESS, operation);
    member.awaitingJoin = pending;
    prepareRebalance(Rebalance.describeMember(member.id) + " " + action, operation);
  }

  /** Starts a rebalance, or carries on with the one under way. */
  void prepareRebalance(String cause, GroupOperation operation) {
    if (state != ClassicGroupState.PREPARING_REBALANCE) {
      operation.recordRebalance(cause);
      isInitialRebalance = state == ClassicGroupState.EMPTY;
      state = ClassicGroupState.PREPARING_REBALANCE;
      deadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + members.rebalanceTimeoutMs());
      members.all().forEach(member -> member.failSync(REBALANCE_IN_PROGRESS, operation));
    }
    maybeCompleteJoinPhase(operation);
  }

  void maybeCompleteJoinPhase(GroupOperation operation) {
    if (state != ClassicGroupState.PREPARING_REBALANCE) {
      return;
    }
    boolean isInInitialDelay =
        initialDelayUntilMs != null && operation.nowMs() < initialDelayUntilMs;
    boolean isAnyExpected =
        !members.haveAllJoined() || (members.hasPending() && !isInitialRebalance);
    if (operation.nowMs() < deadlineMs && (isInInitialDelay || isAnyExpected)) {
      return;
    }
    initialDelayUntilMs = null;
    // A static member stays until its session ends, even if it misses a rebalance.
    members
        .matching(member -> member.awaitingJoin == null && member.instanceId == null)
        .forEach(members::remove);
    List<ClassicGroupMember> joined = members.matching(member -> member.awaitingJoin != null);
    if (members.isEmpty()) {
      becomeEmpty(operation);
    } else if (joined.isEmpty()) {
      deadlineMs =
          operation.scheduleTimeoutCheck(
              operation.nowMs() + Math.max(members.rebalanceTimeoutMs(), 1000));
    } else {
      startGeneration(joined, operation);
    }
  }

  private void becomeEmpty(GroupOperation operation) {
    state = ClassicGroupState.EMPTY;
    generation++;
    protocol = null;
    leaderId = "";
    deadlineMs = GroupOperation.NEVER;
    appendGeneration(operation);
  }

  private void startGeneration(List<ClassicGroupMember> joined, GroupOperation operation) {
    state = ClassicGroupState.COMPLETING_REBALANCE;
    generation++;
    protocol = members.selectProtocol();
    leaderId = joined.stream().filter(this::isLeader).findAny().orElse(joined.get(0)).id;
    deadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + members.rebalanceTimeoutMs());
    members.all().forEach(member -> member.isSyncPending = member.awaitingJoin != null);
    for (ClassicGroupMember member : joined) {
      operation.respond(requireNonNull(member.awaitingJoin), joinResponse(member));
      member.awaitingJoin = null;
      member.renewSession(operation);
    }
  }

  JoinGroupResponse joinResponse(ClassicGroupMember recipient) {
    return new JoinGroupResponse()
        .generationId(generation)
        .protocolType(protocolType)
        .protocolName(protocol)
        .leader(leaderId)
        .memberId(recipient.id)
        .members(
            isLeader(recipient)
                ? members.all().stream().map(each -> each.toJoinResponseMember(protocol)).toList()
                : List.of());
  }

  /** Answers now if the leader has assigned, and otherwise when it does. */
  void sync(
      ClassicGroupMember member,
      SyncGroupRequest request,
      PendingResponse<SyncGroupResponse> pending,
      GroupOperation operation) {
    member.failSync(REBALANCE_IN_PROGRESS, operation);
    member.awaitingSync = pending;
    member.isSyncPending = false;
    if (state == ClassicGroupState.STABLE) {
      sendAssignment(member, operation);
    } else if (isLeader(member)) {
      // Not before now: cooperative members work on their partitions all through a rebalance.
      members.all().forEach(each -> each.assignment = WireReader.NO_BYTES);
      for (var assignment : request.assignments()) {
        ClassicGroupMember assignee = members.find(assignment.memberId());
        if (assignee != null) {
          assignee.assignment = assignment.assignment();
        }
      }
      state = ClassicGroupState.STABLE;
      appendGeneration(operation);
      members.all().forEach(each -> sendAssignment(each, operation));
    }
  }

  private void sendAssignment(ClassicGroupMember member, GroupOperation operation) {
    if (member.awaitingSync != null) {
      operation.respond(
          member.awaitingSync,
          new SyncGroupResponse()
              .protocolType(protocolType)
              .protocolName(protocol)
              .assignment(member.assignment));
      member.awaitingSync = null;
      member.renewSession(operation);
    }
  }

  /** Acts on every deadline that has passed, and asks to be woken for the next. */
  void checkTimeouts(GroupOperation operation) {
    members.expirePending(operation);
    boolean hasSyncTimedOut =
        state != ClassicGroupState.PREPARING_REBALANCE && operation.nowMs() >= deadlineMs;
    if (hasSyncTimedOut) {
      deadlineMs = GroupOperation.NEVER;
    }
    List<ClassicGroupMember> expired =
        members.matching(
            member ->
                member.sessionDeadlineMs() <= operation.nowMs()
                    || (hasSyncTimedOut && member.isSyncPending));
    expired.forEach(member -> remove(member, UNKNOWN_MEMBER_ID, operation));
    if (expired.isEmpty()) {
      maybeCompleteJoinPhase(operation);
    } else {
      ClassicGroupMember first = expired.get(0);
      prepareRebalance(
          Rebalance.describeMember(first.id)
              + (hasSyncTimedOut && first.isSyncPending
                  ? " did not fetch its assignment in time"
                  : " sent no heartbeat for %d ms".formatted(first.sessionTimeoutMs)),
          operation);
    }
    members.all().forEach(member -> operation.scheduleTimeoutCheck(member.sessionDeadlineMs()));
    operation.scheduleTimeoutCheck(deadlineMs);
    if (initialDelayUntilMs != null && initialDelayUntilMs > operation.nowMs()) {
      operation.scheduleTimeoutCheck(initialDelayUntilMs);
    }
  }

  void appendGeneration(GroupOperation operation) {
    operation.append(
        new GroupRecord.ClassicGeneration(
            groupId, toGroupMetadata(protocol).currentStateTimestamp(operation.wallMs())));
  }

  GroupMetadataValue toGroupMetadata(@Nullable String inProtocol) {
    return new GroupMetadataValue()
        .protocolType(protocolType)
        .generation(generation)
        .protocol(inProtocol)
        .leader(leaderId.isEmpty() ? null : leaderId)
        .members(members.all().stream().map(member -> member.toStored(inProtocol)).toList());
  }

  /** Takes up a stored generation. Sessions are not stored, so each starts afresh. */
  void restore(GroupMetadataValue metadata, GroupOperation operation) {
    protocolType = metadata.protocolType();
    generation = metadata.generation();
    protocol = metadata.protocol();
    leaderId = requireNonNullElse(metadata.leader(), "");
    for (var stored : metadata.members()) {
      ClassicGroupMember member = ClassicGroupMember.fromStored(stored, requireNonNull(protocol));
      member.renewSession(operation);
      members.add(member);
    }
    state = members.isEmpty() ? ClassicGroupState.EMPTY : ClassicGroupState.STABLE;
  }
}
