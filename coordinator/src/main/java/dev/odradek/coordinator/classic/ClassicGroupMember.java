package dev.odradek.coordinator.classic;

import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.odradek.protocol.message.GroupMetadataValue.MemberMetadata;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireReader;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One member of a classic group. Its subscriptions and its assignment are opaque bytes. */
final class ClassicGroupMember {
  /** The heap of a member, including its entries in the maps of {@link ClassicMembers}. */
  private static final int BASE_BYTES = 300;

  private static final int PROTOCOL_BYTES = 120;

  final String id;
  final @Nullable String instanceId;
  private final String clientId;
  private final String host;

  /**
   * The metadata for each protocol, in order of preference. Change it through {@link
   * ClassicMembers}, which counts it.
   */
  Map<String, byte[]> protocols = Map.of();

  byte[] assignment = WireReader.NO_BYTES;
  int sessionTimeoutMs;
  int rebalanceTimeoutMs;
  @Nullable PendingResponse<JoinGroupResponse> awaitingJoin;
  @Nullable PendingResponse<SyncGroupResponse> awaitingSync;
  boolean isSyncPending;
  private long sessionDeadlineMs;

  ClassicGroupMember(String id, @Nullable String instanceId, String clientId, String host) {
    this.id = id;
    this.instanceId = instanceId;
    this.clientId = clientId;
    this.host = host;
  }

  static Map<String, byte[]> protocolsIn(JoinGroupRequest request) {
    Map<String, byte[]> protocols = new LinkedHashMap<>();
    request.protocols().forEach(each -> protocols.putIfAbsent(each.name(), each.metadata()));
    return protocols;
  }

  /**
   * Returns an estimate of the member's heap. Its assignment is counted with the stored generation
   * instead.
   */
  long sizeBytes() {
    return BASE_BYTES
        + HeapSizes.of(id)
        + HeapSizes.of(instanceId)
        + HeapSizes.of(clientId)
        + HeapSizes.of(host)
        + sizeOf(protocols);
  }

  static long sizeOf(Map<String, byte[]> protocols) {
    return protocols.entrySet().stream()
        .mapToLong(each -> PROTOCOL_BYTES + HeapSizes.of(each.getKey()) + each.getValue().length)
        .sum();
  }

  boolean hasSameProtocols(Map<String, byte[]> offered) {
    return List.copyOf(offered.keySet()).equals(List.copyOf(protocols.keySet()))
        && offered.keySet().stream()
            .allMatch(name -> Arrays.equals(offered.get(name), protocols.get(name)));
  }

  void expireSession(GroupOperation operation) {
    sessionDeadlineMs = operation.scheduleTimeoutCheck(operation.nowMs());
  }

  void renewSession(GroupOperation operation) {
    sessionDeadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + sessionTimeoutMs);
  }

  /**
   * Returns when the session expires. That is never while a JoinGroup or SyncGroup waits, because
   * the member cannot send heartbeats then.
   */
  long sessionDeadlineMs() {
    return awaitingJoin != null || awaitingSync != null ? GroupOperation.NEVER : sessionDeadlineMs;
  }

  void failJoin(ErrorCode error, GroupOperation operation) {
    if (awaitingJoin != null) {
      // As in Kafka, a member that has been removed is not told its id.
      operation.rejectJoin(awaitingJoin, error, error == ErrorCode.UNKNOWN_MEMBER_ID ? "" : id);
      awaitingJoin = null;
    }
  }

  void failSync(ErrorCode error, GroupOperation operation) {
    if (awaitingSync != null) {
      operation.reject(awaitingSync, error);
      awaitingSync = null;
      renewSession(operation);
    }
  }

  byte[] subscription(@Nullable String protocol) {
    return protocol == null
        ? WireReader.NO_BYTES
        : protocols.getOrDefault(protocol, WireReader.NO_BYTES);
  }

  JoinGroupResponseMember toJoinResponseMember(@Nullable String protocol) {
    return new JoinGroupResponseMember()
        .memberId(id)
        .groupInstanceId(instanceId)
        .metadata(subscription(protocol));
  }

  /** Describes the member. With no protocol, as during a rebalance, the subscription is empty. */
  DescribedGroupMember describe(@Nullable String protocol) {
    return new DescribedGroupMember()
        .memberId(id)
        .groupInstanceId(instanceId)
        .clientId(clientId)
        .clientHost(host)
        .memberMetadata(subscription(protocol))
        .memberAssignment(assignment);
  }

  MemberMetadata toStored(@Nullable String protocol) {
    return new MemberMetadata()
        .memberId(id)
        .groupInstanceId(instanceId)
        .clientId(clientId)
        .clientHost(host)
        .sessionTimeout(sessionTimeoutMs)
        .rebalanceTimeout(rebalanceTimeoutMs)
        .subscription(subscription(protocol))
        .assignment(assignment);
  }

  static ClassicGroupMember fromStored(MemberMetadata stored, String protocol) {
    var member =
        new ClassicGroupMember(
            stored.memberId(), stored.groupInstanceId(), stored.clientId(), stored.clientHost());
    member.protocols = Map.of(protocol, stored.subscription());
    member.assignment = stored.assignment();
    member.sessionTimeoutMs = stored.sessionTimeout();
    member.rebalanceTimeoutMs = stored.rebalanceTimeout();
    return member;
  }
}
