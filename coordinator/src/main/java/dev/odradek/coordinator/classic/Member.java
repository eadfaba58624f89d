package dev.odradek.coordinator.classic;

import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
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
final class Member {
  /** A member with its entries in the roster's maps. */
  private static final int OWN_BYTES = 300;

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
  @Nullable Reply<JoinGroupResponse> parkedJoin;
  @Nullable Reply<SyncGroupResponse> parkedSync;
  boolean owesSync;
  private long sessionEndMs;

  Member(String id, @Nullable String instanceId, String clientId, String host) {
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
    return OWN_BYTES
        + Sizes.of(id)
        + Sizes.of(instanceId)
        + Sizes.of(clientId)
        + Sizes.of(host)
        + sizeOf(protocols);
  }

  static long sizeOf(Map<String, byte[]> protocols) {
    return protocols.entrySet().stream()
        .mapToLong(each -> PROTOCOL_BYTES + Sizes.of(each.getKey()) + each.getValue().length)
        .sum();
  }

  boolean hasExactly(Map<String, byte[]> offered) {
    return List.copyOf(offered.keySet()).equals(List.copyOf(protocols.keySet()))
        && offered.keySet().stream()
            .allMatch(name -> Arrays.equals(offered.get(name), protocols.get(name)));
  }

  void renewSession(Step step) {
    sessionEndMs = step.wakeAt(step.nowMs() + sessionTimeoutMs);
  }

  /** A member that waits for an answer cannot send heartbeats, so its session stands still. */
  long sessionEndMs() {
    return parkedJoin != null || parkedSync != null ? Step.NEVER : sessionEndMs;
  }

  void refuseJoin(ErrorCode error, Step step) {
    if (parkedJoin != null) {
      step.refuse(parkedJoin, error);
      parkedJoin = null;
    }
  }

  void refuseSync(ErrorCode error, Step step) {
    if (parkedSync != null) {
      step.refuse(parkedSync, error);
      parkedSync = null;
      renewSession(step);
    }
  }

  private byte[] subscription(@Nullable String protocol) {
    return protocol == null
        ? WireReader.NO_BYTES
        : protocols.getOrDefault(protocol, WireReader.NO_BYTES);
  }

  JoinGroupResponseMember forLeader(@Nullable String protocol) {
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

  static Member restore(MemberMetadata stored, String protocol) {
    var member =
        new Member(
            stored.memberId(), stored.groupInstanceId(), stored.clientId(), stored.clientHost());
    member.protocols = Map.of(protocol, stored.subscription());
    member.assignment = stored.assignment();
    member.sessionTimeoutMs = stored.sessionTimeout();
    member.rebalanceTimeoutMs = stored.rebalanceTimeout();
    return member;
  }
}
