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
  /** A member with its entries in the roster's maps. */
  private static final int BASE_BYTES = 300;

  private static final int PROTOCOL_BYTES = 120;

  final String id;
  final @Nullable String instanceId;
  private final String clientId;
  private final String host;

  /** In order of preference. Only the roster changes them, as it counts them. */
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
   * An estimate of its heap, but for its assignment, which counts as part of the stored generation.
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

  void renewSession(GroupOperation operation) {
    sessionDeadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + sessionTimeoutMs);
  }

  /** A member that waits for an answer cannot send heartbeats, so its session stands still. */
  long sessionDeadlineMs() {
    return awaitingJoin != null || awaitingSync != null ? GroupOperation.NEVER : sessionDeadlineMs;
  }

  void failJoin(ErrorCode error, GroupOperation operation) {
    if (awaitingJoin != null) {
      operation.reject(awaitingJoin, error);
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

  private byte[] subscription(@Nullable String protocol) {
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

  /** With no protocol, as during a rebalance, there is no subscription to show. */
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
