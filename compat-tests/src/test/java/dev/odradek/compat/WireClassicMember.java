package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteGroupsResponse;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.HeartbeatRequest;
import dev.odradek.protocol.message.HeartbeatResponse;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.LeaveGroupResponse;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartition;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.stream.Stream;

/**
 * A member of a classic group that a test drives one request at a time. Its protocol type is
 * "connect", so the broker does not parse its metadata.
 */
public final class WireClassicMember {
  public static final int SESSION_MS = 30_000;
  public static final int REBALANCE_MS = 100_000;

  public WireClient wire;
  public String id = "";
  public String instanceId;
  public int generation = -1;
  public final String group;

  public WireClassicMember(WireClient wire, String group) {
    this.wire = wire;
    this.group = group;
  }

  public FindCoordinatorResponse coordinator() {
    var request = new FindCoordinatorRequest().key(group);
    return BrokerTestBase.eventually()
        .until(
            () -> wire.send(request, 0).receive(FindCoordinatorResponse.class),
            found -> found.errorCode() == NONE);
  }

  /** Waits until the connected broker has loaded the group's partition of the offsets topic. */
  public WireClassicMember findCoordinator() {
    coordinator();
    BrokerTestBase.eventually().until(() -> describe(5).errorCode() == NONE);
    return this;
  }

  public WireClassicMember withInstanceId(String instanceId) {
    this.instanceId = instanceId;
    return this;
  }

  public JoinGroupRequest joinRequest() {
    return new JoinGroupRequest()
        .groupId(group)
        .memberId(id)
        .groupInstanceId(instanceId)
        .sessionTimeoutMs(SESSION_MS)
        .rebalanceTimeoutMs(REBALANCE_MS)
        .protocolType("connect")
        .protocols(
            List.of(new JoinGroupRequestProtocol().name("default").metadata(new byte[] {-1, 7})));
  }

  /** Gets a member id if one is needed, and sends a JoinGroup without waiting for its response. */
  public WireClassicMember startJoin() {
    if (id.isEmpty() && instanceId == null) {
      wire.send(joinRequest());
      assertThat(receiveJoinResponse().errorCode()).isEqualTo(MEMBER_ID_REQUIRED);
    }
    wire.send(joinRequest());
    return this;
  }

  public JoinGroupResponse receiveJoinResponse() {
    JoinGroupResponse response = wire.receive(JoinGroupResponse.class);
    id = response.memberId();
    generation = response.generationId();
    return response;
  }

  /** Builds a SyncGroup request that gives each of the members its own id as its assignment. */
  public SyncGroupRequest syncRequest(WireClassicMember... members) {
    return new SyncGroupRequest()
        .groupId(group)
        .memberId(id)
        .groupInstanceId(instanceId)
        .generationId(generation)
        .protocolType("connect")
        .protocolName("default")
        .assignments(
            Stream.of(members)
                .map(
                    member ->
                        new SyncGroupRequestAssignment()
                            .memberId(member.id)
                            .assignment(member.id.getBytes(UTF_8)))
                .toList());
  }

  public SyncGroupResponse sync(WireClassicMember... members) {
    return wire.send(syncRequest(members)).receive(SyncGroupResponse.class);
  }

  /** Joins and syncs, which makes a stable group with this one member. */
  public WireClassicMember formStableGroup() {
    assertThat(startJoin().receiveJoinResponse().errorCode()).isEqualTo(NONE);
    assertThat(sync(this).errorCode()).isEqualTo(NONE);
    return this;
  }

  public void awaitRebalance() {
    BrokerTestBase.eventually().until(() -> heartbeat() == REBALANCE_IN_PROGRESS);
  }

  /**
   * Lets another member join, rejoins, and returns this member's JoinGroup response. Neither member
   * has sent SyncGroup yet.
   */
  public JoinGroupResponse rebalanceWith(WireClassicMember newcomer) {
    newcomer.startJoin();
    awaitRebalance();
    JoinGroupResponse response = startJoin().receiveJoinResponse();
    assertThat(newcomer.receiveJoinResponse().members()).isEmpty();
    return response;
  }

  public HeartbeatRequest heartbeatRequest() {
    return new HeartbeatRequest()
        .groupId(group)
        .memberId(id)
        .groupInstanceId(instanceId)
        .generationId(generation);
  }

  public ErrorCode heartbeat() {
    return wire.send(heartbeatRequest()).receive(HeartbeatResponse.class).errorCode();
  }

  public LeaveGroupRequest leaveRequest(int version) {
    var request = new LeaveGroupRequest().groupId(group);
    return version < 3
        ? request.memberId(id)
        : request.members(List.of(new MemberIdentity().memberId(id).groupInstanceId(instanceId)));
  }

  public ErrorCode leave() {
    return wire.send(leaveRequest(5))
        .receive(LeaveGroupResponse.class)
        .members()
        .get(0)
        .errorCode();
  }

  public OffsetCommitRequest commitRequest(
      WireTopic topic, OffsetCommitRequestPartition... commits) {
    return new OffsetCommitRequest()
        .groupId(group)
        .memberId(id)
        .groupInstanceId(instanceId)
        .generationIdOrMemberEpoch(generation)
        .topics(
            List.of(
                new OffsetCommitRequestTopic()
                    .name(topic.name())
                    .topicId(topic.id())
                    .partitions(List.of(commits))));
  }

  public ErrorCode commit(OffsetCommitRequest request, int version) {
    return wire.send(request, version)
        .receive(OffsetCommitResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .errorCode();
  }

  public ErrorCode commit(WireTopic topic, OffsetCommitRequestPartition commit) {
    return commit(commitRequest(topic, commit), 9);
  }

  public ErrorCode commit(WireTopic topic, long offset) {
    return commit(topic, new OffsetCommitRequestPartition().committedOffset(offset));
  }

  public OffsetFetchResponsePartition stableOffset(WireTopic topic) {
    return committed(topic, 7, true);
  }

  public OffsetFetchResponsePartition committed(WireTopic topic, int version) {
    return committed(topic, version, false);
  }

  private OffsetFetchResponsePartition committed(
      WireTopic topic, int version, boolean needsStable) {
    var request =
        new OffsetFetchRequest()
            .groupId(group)
            .requireStable(needsStable)
            .topics(
                List.of(
                    new OffsetFetchRequestTopic().name(topic.name()).partitionIndexes(List.of(0))));
    return wire.send(request, version)
        .receive(OffsetFetchResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0);
  }

  public OffsetFetchResponsePartition committed(WireTopic topic) {
    return committed(topic, 7);
  }

  public OffsetFetchResponse allCommitted() {
    return wire.send(new OffsetFetchRequest().groupId(group).topics(null), 7)
        .receive(OffsetFetchResponse.class);
  }

  public ErrorCode delete(int version) {
    return wire.send(new DeleteGroupsRequest().groupsNames(List.of(group)), version)
        .receive(DeleteGroupsResponse.class)
        .results()
        .get(0)
        .errorCode();
  }

  public DescribedGroup describe(int version) {
    return wire.send(new DescribeGroupsRequest().groups(List.of(group)), version)
        .receive(DescribeGroupsResponse.class)
        .groups()
        .get(0);
  }
}
