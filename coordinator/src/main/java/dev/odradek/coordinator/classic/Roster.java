package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.JoinGroupRequest;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The members of a classic group, in the order in which they came, and those about to come. */
final class Roster {
  private static final int INVITATION_BYTES = 100;

  private final Map<String, Member> members = new LinkedHashMap<>();
  private final Map<String, Member> byInstanceId = new HashMap<>();
  private final Map<String, Integer> supporters = new HashMap<>();

  /** Ids that were handed out and not yet used, each with its deadline. */
  private final Map<String, Long> invitations = new HashMap<>();

  private long sizeBytes;

  long sizeBytes() {
    return sizeBytes;
  }

  Collection<Member> members() {
    return members.values();
  }

  int size() {
    return members.size();
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  @Nullable Member find(String memberId) {
    return members.get(memberId);
  }

  @Nullable Member findStatic(@Nullable String instanceId) {
    return byInstanceId.get(instanceId);
  }

  /** NONE if there is such a member, and no later one has taken its instance id. */
  ErrorCode check(String memberId, @Nullable String instanceId) {
    Member member = instanceId == null ? find(memberId) : findStatic(instanceId);
    if (member == null) {
      return UNKNOWN_MEMBER_ID;
    }
    return member.id.equals(memberId) ? NONE : FENCED_INSTANCE_ID;
  }

  void add(Member member) {
    members.put(member.id, member);
    if (member.instanceId != null) {
      byInstanceId.put(member.instanceId, member);
    }
    countSupport(member, 1);
  }

  void remove(Member member) {
    members.remove(member.id);
    byInstanceId.remove(member.instanceId);
    countSupport(member, -1);
  }

  void update(Member member, JoinGroupRequest request) {
    countSupport(member, -1);
    member.protocols = Member.protocolsIn(request);
    countSupport(member, 1);
    member.sessionTimeoutMs = request.sessionTimeoutMs();
    // Version 0 has no rebalance timeout.
    member.rebalanceTimeoutMs =
        request.rebalanceTimeoutMs() < 0
            ? request.sessionTimeoutMs()
            : request.rebalanceTimeoutMs();
  }

  private void countSupport(Member member, int change) {
    sizeBytes += change * member.sizeBytes();
    for (String protocol : member.protocols.keySet()) {
      supporters.merge(protocol, change, (count, by) -> count + by == 0 ? null : count + by);
    }
  }

  boolean allSupport(String protocol) {
    return supporters.getOrDefault(protocol, 0) == members.size();
  }

  /** Each member votes for its favourite among the protocols that all support. */
  String electProtocol() {
    Map<String, Integer> votes = new LinkedHashMap<>();
    for (Member member : members()) {
      String favourite =
          member.protocols.keySet().stream().filter(this::allSupport).findFirst().orElseThrow();
      votes.merge(favourite, 1, Integer::sum);
    }
    return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  int rebalanceTimeoutMs() {
    return members().stream().mapToInt(member -> member.rebalanceTimeoutMs).max().orElse(0);
  }

  List<Member> those(Predicate<Member> condition) {
    return members().stream().filter(condition).toList();
  }

  boolean haveAllJoined() {
    return members().stream().allMatch(member -> member.parkedJoin != null);
  }

  void invite(String memberId, long deadlineMs) {
    if (invitations.put(memberId, deadlineMs) == null) {
      sizeBytes += INVITATION_BYTES + Sizes.of(memberId);
    }
  }

  /** Returns whether there was such an invitation. */
  boolean takeInvitation(String memberId) {
    boolean wasInvited = invitations.remove(memberId) != null;
    sizeBytes -= wasInvited ? INVITATION_BYTES + Sizes.of(memberId) : 0;
    return wasInvited;
  }

  void withdrawInvitations() {
    List.copyOf(invitations.keySet()).forEach(this::takeInvitation);
  }

  boolean hasInvitations() {
    return !invitations.isEmpty();
  }

  void expireInvitations(Step step) {
    invitations.entrySet().stream()
        .filter(each -> each.getValue() <= step.nowMs())
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::takeInvitation);
    invitations.values().forEach(step::wakeAt);
  }
}
