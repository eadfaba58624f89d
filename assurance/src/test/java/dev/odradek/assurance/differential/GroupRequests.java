package dev.odradek.assurance.differential;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.compat.WireClient;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.ConsumerProtocolSubscription;
import dev.odradek.protocol.message.HeartbeatRequest;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest;
import dev.odradek.protocol.message.SyncGroupRequest;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;

/** Generates the requests of two members of a group, in either protocol. A member may be static. */
final class GroupRequests {
  /** Longer than any episode, so that no session or rebalance times out. */
  static final int TIMEOUT_MS = 1_800_000;

  static final class Member {
    final String name;
    final String instanceId;
    String id = "";
    int generation = -1;
    List<ConsumerGroupHeartbeatRequest.TopicPartitions> assignment = List.of();

    Member(String name, boolean isStatic) {
      this.name = name;
      instanceId = isStatic ? name : null;
    }

    /** Learns from the response to a heartbeat of any protocol but the classic one. */
    void onHeartbeat(ErrorCode error, int memberEpoch) {
      if (error == NONE) {
        generation = memberEpoch;
      } else if (error == UNKNOWN_MEMBER_ID || error == FENCED_MEMBER_EPOCH) {
        forget();
      }
    }

    void forget() {
      id = "";
      generation = -1;
      assignment = List.of();
    }
  }

  private final EpisodeContext context;
  private final List<Member> members;

  GroupRequests(EpisodeContext context) {
    this.context = context;
    members = List.of(new Member("ann", context.oneIn(3)), new Member("bob", context.oneIn(3)));
  }

  Member member() {
    return members.get(context.any(0, 0, 1));
  }

  GeneratedRequest join() {
    Member member = member();
    var subscription =
        new ConsumerProtocolSubscription()
            .topics(List.of(context.topics().get(context.oneIn(8) ? 1 : 0)));
    byte[] metadata =
        ByteBufUtil.getBytes(Unpooled.wrappedBuffer(new byte[2], WireClient.body(subscription, 0)));
    return GeneratedRequest.of(
        new JoinGroupRequest()
            .groupId(context.group())
            .memberId(context.oneIn(15) ? "" : member.id)
            .groupInstanceId(member.instanceId)
            .sessionTimeoutMs(TIMEOUT_MS)
            .rebalanceTimeoutMs(TIMEOUT_MS)
            .protocolType("consumer")
            .protocols(
                List.of(
                    new JoinGroupRequest.JoinGroupRequestProtocol()
                        .name("range")
                        .metadata(metadata))),
        JoinGroupResponse.class,
        response -> {
          if (response.errorCode() == NONE || response.errorCode() == MEMBER_ID_REQUIRED) {
            member.id = response.memberId();
            member.generation = response.generationId();
          } else if (response.errorCode() == UNKNOWN_MEMBER_ID) {
            member.forget();
          }
        });
  }

  GeneratedRequest sync() {
    Member member = member();
    return GeneratedRequest.of(
        new SyncGroupRequest()
            .groupId(context.group())
            .memberId(member.id)
            .groupInstanceId(member.instanceId)
            .generationId(member.generation)
            .protocolType("consumer")
            .protocolName("range")
            .assignments(
                members.stream()
                    .map(
                        each ->
                            new SyncGroupRequest.SyncGroupRequestAssignment()
                                .memberId(each.id)
                                .assignment(each.name.getBytes(UTF_8)))
                    .toList()));
  }

  GeneratedRequest heartbeat() {
    Member member = member();
    return GeneratedRequest.of(
        new HeartbeatRequest()
            .groupId(context.group())
            .memberId(member.id)
            .groupInstanceId(member.instanceId)
            .generationId(member.generation));
  }

  GeneratedRequest leave() {
    Member member = member();
    return GeneratedRequest.of(
            new LeaveGroupRequest()
                .groupId(context.group())
                .memberId(member.id)
                .members(
                    List.of(
                        new LeaveGroupRequest.MemberIdentity()
                            .memberId(context.oneIn(4) ? "" : member.id)
                            .groupInstanceId(member.instanceId))))
        .withRemark(member.generation < 0 && !member.id.isEmpty() ? "INVITED" : null);
  }

  /**
   * Uses the {@code range} assignor and fixed member ids, so that only one assignment is correct.
   */
  GeneratedRequest consumerHeartbeat() {
    Member member = member();
    var request =
        new ConsumerGroupHeartbeatRequest()
            .groupId(context.group())
            .memberId(member.name)
            .instanceId(member.instanceId)
            .memberEpoch(member.generation);
    if (member.generation <= 0 || context.oneIn(15)) {
      request
          .memberEpoch(0)
          .rebalanceTimeoutMs(TIMEOUT_MS)
          .serverAssignor("range")
          .subscribedTopicNames(context.some(context::topic))
          .topicPartitions(List.of());
    } else if (context.oneIn(8)) {
      request.memberEpoch(context.any(-1, -2));
    } else {
      request
          .topicPartitions(context.oneIn(3) ? null : member.assignment)
          .subscribedTopicNames(context.oneIn(6) ? context.some(context::topic) : null);
    }
    return GeneratedRequest.of(
        request,
        ConsumerGroupHeartbeatResponse.class,
        response -> {
          if (response.errorCode() == NONE) {
            member.id = response.memberId();
          }
          member.onHeartbeat(response.errorCode(), response.memberEpoch());
          if (response.assignment() != null) {
            member.assignment =
                context.topics().stream()
                    .flatMap(
                        topic ->
                            response.assignment().topicPartitions().stream()
                                .filter(each -> each.topicId().equals(context.idOf(topic))))
                    .map(
                        each ->
                            new ConsumerGroupHeartbeatRequest.TopicPartitions()
                                .topicId(each.topicId())
                                .partitions(each.partitions().stream().sorted().toList()))
                    .toList();
          }
        });
  }
}
