package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a classic group through its {@link Phase}s, from one generation to the next. */
final class Rebalancer {
  private final String groupId;
  private final Roster roster;
  private final int initialDelayMs;

  private Phase phase = Phase.EMPTY;
  private int generation;
  private String protocolType = "";
  private @Nullable String protocol;
  private String leaderId = "";

  /** When members that have not joined, or later those that have not synced, are left behind. */
  private long deadlineMs = Step.NEVER;

  /** While set, a new group waits for further members. */
  private @Nullable Long gatherUntilMs;

  /** An empty group's first round does not wait for those who have only asked for an id. */
  private boolean isFirstRound;

  Rebalancer(String groupId, Roster roster, int initialDelayMs) {
    this.groupId = groupId;
    this.roster = roster;
    this.initialDelayMs = initialDelayMs;
  }

  Phase phase() {
    return phase;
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

  boolean isLeader(Member member) {
    return member.id.equals(leaderId);
  }

  void add(Member member, String memberProtocolType, Step step) {
    protocolType = memberProtocolType;
    roster.add(member);
    if (initialDelayMs > 0 && (phase == Phase.EMPTY || gatherUntilMs != null)) {
      gatherUntilMs = step.wakeAt(step.nowMs() + initialDelayMs);
    }
  }

  /** A static member's next life takes over its assignment, and its lead if it had it. */
  void replace(Member earlier, Member later, Step step) {
    remove(earlier, FENCED_INSTANCE_ID, step);
    later.assignment = earlier.assignment;
    roster.add(later);
    leaderId = isLeader(earlier) ? later.id : leaderId;
  }

  void remove(Member member, ErrorCode toldIfWaiting, Step step) {
    member.refuseJoin(toldIfWaiting, step);
    member.refuseSync(toldIfWaiting, step);
    roster.remove(member);
  }

  /** Holds the reply until the next generation starts. */
  void awaitNextGeneration(Member member, String deed, Reply<JoinGroupResponse> reply, Step step) {
    member.refuseJoin(REBALANCE_IN_PROGRESS, step);
    member.parkedJoin = reply;
    rebalance(Rebalance.member(member.id) + " " + deed, step);
  }

  /** Starts a rebalance, or carries on with the one under way. */
  void rebalance(String cause, Step step) {
    if (phase != Phase.PREPARING_REBALANCE) {
      step.rebalanceBecause(cause);
      isFirstRound = phase == Phase.EMPTY;
      phase = Phase.PREPARING_REBALANCE;
      deadlineMs = step.wakeAt(step.nowMs() + roster.rebalanceTimeoutMs());
      roster.members().forEach(member -> member.refuseSync(REBALANCE_IN_PROGRESS, step));
    }
    finishJoinsIfDue(step);
  }

  void finishJoinsIfDue(Step step) {
    if (phase != Phase.PREPARING_REBALANCE) {
      return;
    }
    boolean isGathering = gatherUntilMs != null && step.nowMs() < gatherUntilMs;
    boolean isAnyExpected = !roster.haveAllJoined() || (roster.hasInvitations() && !isFirstRound);
    if (step.nowMs() < deadlineMs && (isGathering || isAnyExpected)) {
      return;
    }
    gatherUntilMs = null;
    // A static member stays until its session ends, even if it misses a rebalance.
    roster
        .those(member -> member.parkedJoin == null && member.instanceId == null)
        .forEach(roster::remove);
    List<Member> joined = roster.those(member -> member.parkedJoin != null);
    if (roster.isEmpty()) {
      becomeEmpty(step);
    } else if (joined.isEmpty()) {
      deadlineMs = step.wakeAt(step.nowMs() + Math.max(roster.rebalanceTimeoutMs(), 1000));
    } else {
      startGeneration(joined, step);
    }
  }

  private void becomeEmpty(Step step) {
    phase = Phase.EMPTY;
    generation++;
    protocol = null;
    leaderId = "";
    deadlineMs = Step.NEVER;
    store(step);
  }

  private void startGeneration(List<Member> joined, Step step) {
    phase = Phase.COMPLETING_REBALANCE;
    generation++;
    protocol = roster.electProtocol();
    leaderId = joined.stream().filter(this::isLeader).findAny().orElse(joined.get(0)).id;
    deadlineMs = step.wakeAt(step.nowMs() + roster.rebalanceTimeoutMs());
    roster.members().forEach(member -> member.owesSync = member.parkedJoin != null);
    for (Member member : joined) {
      step.answer(requireNonNull(member.parkedJoin), joinResponse(member));
      member.parkedJoin = null;
      member.renewSession(step);
    }
  }

  JoinGroupResponse joinResponse(Member to) {
    return new JoinGroupResponse()
        .generationId(generation)
        .protocolType(protocolType)
        .protocolName(protocol)
        .leader(leaderId)
        .memberId(to.id)
        .members(
            isLeader(to)
                ? roster.members().stream().map(each -> each.forLeader(protocol)).toList()
                : List.of());
  }

  /** Answers now if the leader has assigned, and otherwise when it does. */
  void sync(Member member, SyncGroupRequest request, Reply<SyncGroupResponse> reply, Step step) {
    member.refuseSync(REBALANCE_IN_PROGRESS, step);
    member.parkedSync = reply;
    member.owesSync = false;
    if (phase == Phase.STABLE) {
      sendAssignment(member, step);
    } else if (isLeader(member)) {
      // Not before now: cooperative members work on their partitions all through a rebalance.
      roster.members().forEach(each -> each.assignment = WireReader.NO_BYTES);
      for (var assignment : request.assignments()) {
        Member assignee = roster.find(assignment.memberId());
        if (assignee != null) {
          assignee.assignment = assignment.assignment();
        }
      }
      phase = Phase.STABLE;
      store(step);
      roster.members().forEach(each -> sendAssignment(each, step));
    }
  }

  private void sendAssignment(Member member, Step step) {
    if (member.parkedSync != null) {
      step.answer(
          member.parkedSync,
          new SyncGroupResponse()
              .protocolType(protocolType)
              .protocolName(protocol)
              .assignment(member.assignment));
      member.parkedSync = null;
      member.renewSession(step);
    }
  }

  /** Acts on every deadline that has passed, and asks to be woken for the next. */
  void expire(Step step) {
    roster.expireInvitations(step);
    boolean isSyncOver = phase != Phase.PREPARING_REBALANCE && step.nowMs() >= deadlineMs;
    if (isSyncOver) {
      deadlineMs = Step.NEVER;
    }
    List<Member> gone =
        roster.those(
            member -> member.sessionEndMs() <= step.nowMs() || (isSyncOver && member.owesSync));
    gone.forEach(member -> remove(member, UNKNOWN_MEMBER_ID, step));
    if (gone.isEmpty()) {
      finishJoinsIfDue(step);
    } else {
      Member first = gone.get(0);
      rebalance(
          Rebalance.member(first.id)
              + (isSyncOver && first.owesSync
                  ? " did not fetch its assignment in time"
                  : " sent no heartbeat for %d ms".formatted(first.sessionTimeoutMs)),
          step);
    }
    roster.members().forEach(member -> step.wakeAt(member.sessionEndMs()));
    step.wakeAt(deadlineMs);
    if (gatherUntilMs != null && gatherUntilMs > step.nowMs()) {
      step.wakeAt(gatherUntilMs);
    }
  }

  void store(Step step) {
    step.store(
        new GroupRecord.Generation(groupId, state(protocol).currentStateTimestamp(step.wallMs())));
  }

  GroupMetadataValue state(@Nullable String inProtocol) {
    return new GroupMetadataValue()
        .protocolType(protocolType)
        .generation(generation)
        .protocol(inProtocol)
        .leader(leaderId.isEmpty() ? null : leaderId)
        .members(roster.members().stream().map(member -> member.toStored(inProtocol)).toList());
  }

  /** Takes up a stored generation. Sessions are not stored, so each starts afresh. */
  void restore(GroupMetadataValue state, Step step) {
    protocolType = state.protocolType();
    generation = state.generation();
    protocol = state.protocol();
    leaderId = requireNonNullElse(state.leader(), "");
    for (var stored : state.members()) {
      Member member = Member.restore(stored, requireNonNull(protocol));
      member.renewSession(step);
      roster.add(member);
    }
    phase = roster.isEmpty() ? Phase.EMPTY : Phase.STABLE;
  }
}
