package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.wire.WireReader;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The members of a classic group in the order in which they joined, and its pending members. */
public final class ClassicMembers {
  private static final int PENDING_MEMBER_BYTES = 110;

  private record PendingMember(long sinceMs, long deadlineMs) {}

  private final Map<String, ClassicGroupMember> byId = new LinkedHashMap<>();
  private final Map<String, ClassicGroupMember> byInstanceId = new HashMap<>();
  private final Map<String, Integer> supportCountByProtocol = new HashMap<>();

  /**
   * The member ids that were handed out with {@code MEMBER_ID_REQUIRED} and have not joined yet.
   */
  private final Map<String, PendingMember> pendingMembers = new HashMap<>();

  private long sizeBytes;

  public long sizeBytes() {
    return sizeBytes;
  }

  Collection<ClassicGroupMember> all() {
    return byId.values();
  }

  public int size() {
    return byId.size();
  }

  public boolean isEmpty() {
    return byId.isEmpty();
  }

  @Nullable ClassicGroupMember find(String memberId) {
    return byId.get(memberId);
  }

  ClassicGroupMember get(String memberId) {
    return requireNonNull(find(memberId));
  }

  @Nullable ClassicGroupMember findStatic(@Nullable String instanceId) {
    return byInstanceId.get(instanceId);
  }

  /**
   * Returns {@code NONE} for a current member, {@code FENCED_INSTANCE_ID} if another member has its
   * instance id, and otherwise {@code UNKNOWN_MEMBER_ID}.
   */
  public ErrorCode validate(String memberId, @Nullable String instanceId) {
    ClassicGroupMember member = instanceId == null ? find(memberId) : findStatic(instanceId);
    if (member == null) {
      return UNKNOWN_MEMBER_ID;
    }
    return member.id.equals(memberId) ? NONE : FENCED_INSTANCE_ID;
  }

  void add(ClassicGroupMember member) {
    byId.put(member.id, member);
    if (member.instanceId != null) {
      byInstanceId.put(member.instanceId, member);
    }
    updateCounts(member, 1);
  }

  void remove(ClassicGroupMember member) {
    byId.remove(member.id);
    byInstanceId.remove(member.instanceId);
    updateCounts(member, -1);
  }

  void update(ClassicGroupMember member, JoinGroupRequest request) {
    updateCounts(member, -1);
    member.protocols = ClassicGroupMember.protocolsIn(request);
    updateCounts(member, 1);
    member.sessionTimeoutMs = request.sessionTimeoutMs();
    // Version 0 has no rebalance timeout.
    member.rebalanceTimeoutMs =
        request.rebalanceTimeoutMs() < 0
            ? request.sessionTimeoutMs()
            : request.rebalanceTimeoutMs();
  }

  private void updateCounts(ClassicGroupMember member, int change) {
    sizeBytes += change * member.sizeBytes();
    for (String protocol : member.protocols.keySet()) {
      supportCountByProtocol.merge(
          protocol, change, (count, by) -> count + by == 0 ? null : count + by);
    }
  }

  public void renewSession(String memberId, GroupOperation operation) {
    get(memberId).renewSession(operation);
  }

  public void expireSession(int index, GroupOperation operation) {
    if (!isEmpty()) {
      List.copyOf(all()).get(index % size()).expireSession(operation);
    }
  }

  public void clearAssignments() {
    all().forEach(member -> member.assignment = WireReader.NO_BYTES);
  }

  /** Describes the members, with their subscriptions under the protocol if there is one. */
  public List<DescribedGroupMember> describe(@Nullable String protocol) {
    return all().stream().map(member -> member.describe(protocol)).toList();
  }

  boolean allSupport(String protocol) {
    return supportCountByProtocol.getOrDefault(protocol, 0) == byId.size();
  }

  /**
   * Selects the protocol by vote. Each member votes for the first of its protocols that all members
   * support.
   */
  public String selectProtocol() {
    Map<String, Integer> votes = new LinkedHashMap<>();
    for (ClassicGroupMember member : all()) {
      String preferred =
          member.protocols.keySet().stream().filter(this::allSupport).findFirst().orElseThrow();
      votes.merge(preferred, 1, Integer::sum);
    }
    return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  int rebalanceTimeoutMs() {
    return all().stream().mapToInt(member -> member.rebalanceTimeoutMs).max().orElse(0);
  }

  List<ClassicGroupMember> matching(Predicate<ClassicGroupMember> condition) {
    return all().stream().filter(condition).toList();
  }

  boolean haveAllJoined() {
    return all().stream().allMatch(member -> member.awaitingJoin != null);
  }

  void addPending(String memberId, int timeoutMs, GroupOperation operation) {
    long deadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + timeoutMs);
    if (pendingMembers.put(memberId, new PendingMember(operation.nowMs(), deadlineMs)) == null) {
      sizeBytes += PENDING_MEMBER_BYTES + HeapSizes.of(memberId);
    }
  }

  /** Returns true if the member id was pending. */
  boolean removePending(String memberId) {
    boolean wasPending = pendingMembers.remove(memberId) != null;
    sizeBytes -= wasPending ? PENDING_MEMBER_BYTES + HeapSizes.of(memberId) : 0;
    return wasPending;
  }

  public void clearPending() {
    List.copyOf(pendingMembers.keySet()).forEach(this::removePending);
  }

  public boolean hasPending() {
    return !pendingMembers.isEmpty();
  }

  /** Returns true if a pending member got its id after this time. */
  boolean hasPendingAfter(long timeMs) {
    return pendingMembers.values().stream().anyMatch(each -> each.sinceMs() > timeMs);
  }

  void expirePending(GroupOperation operation) {
    pendingMembers.entrySet().stream()
        .filter(each -> each.getValue().deadlineMs() <= operation.nowMs())
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::removePending);
    pendingMembers.values().forEach(each -> operation.scheduleTimeoutCheck(each.deadlineMs()));
  }
}
