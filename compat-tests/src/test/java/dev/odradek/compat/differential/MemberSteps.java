package dev.odradek.compat.differential;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.compat.Wire;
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

/** The requests of two members of a group, in either protocol. One of them may be static. */
final class MemberSteps {
  /** No run lasts so long. */
  private static final int PATIENCE_MS = 1_800_000;

  static final class Member {
    final String name;
    final String instanceId;
    String id = "";
    int generation = -1;
    List<ConsumerGroupHeartbeatRequest.TopicPartitions> told = List.of();

    Member(String name, boolean isStatic) {
      this.name = name;
      instanceId = isStatic ? name : null;
    }

    void forget() {
      id = "";
      generation = -1;
      told = List.of();
    }
  }

  private final Cast cast;
  private final List<Member> members;

  MemberSteps(Cast cast) {
    this.cast = cast;
    members = List.of(new Member("ann", cast.oneIn(3)), new Member("bob", cast.oneIn(3)));
  }

  Member member() {
    return members.get(cast.any(0, 0, 1));
  }

  Step join() {
    Member member = member();
    var subscription =
        new ConsumerProtocolSubscription()
            .topics(List.of(cast.topics().get(cast.oneIn(8) ? 1 : 0)));
    byte[] metadata =
        ByteBufUtil.getBytes(Unpooled.wrappedBuffer(new byte[2], Wire.body(subscription, 0)));
    return Step.of(
        new JoinGroupRequest()
            .groupId(cast.group())
            .memberId(cast.oneIn(15) ? "" : member.id)
            .groupInstanceId(member.instanceId)
            .sessionTimeoutMs(PATIENCE_MS)
            .rebalanceTimeoutMs(PATIENCE_MS)
            .protocolType("consumer")
            .protocols(
                List.of(
                    new JoinGroupRequest.JoinGroupRequestProtocol()
                        .name("range")
                        .metadata(metadata))),
        JoinGroupResponse.class,
        reply -> {
          if (reply.errorCode() == NONE || reply.errorCode() == MEMBER_ID_REQUIRED) {
            member.id = reply.memberId();
            member.generation = reply.generationId();
          } else if (reply.errorCode() == UNKNOWN_MEMBER_ID) {
            member.forget();
          }
        });
  }

  Step sync() {
    Member member = member();
    return Step.of(
        new SyncGroupRequest()
            .groupId(cast.group())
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

  Step heartbeat() {
    Member member = member();
    return Step.of(
        new HeartbeatRequest()
            .groupId(cast.group())
            .memberId(member.id)
            .groupInstanceId(member.instanceId)
            .generationId(member.generation));
  }

  Step leave() {
    Member member = member();
    return Step.of(
            new LeaveGroupRequest()
                .groupId(cast.group())
                .memberId(member.id)
                .members(
                    List.of(
                        new LeaveGroupRequest.MemberIdentity()
                            .memberId(cast.oneIn(4) ? "" : member.id)
                            .groupInstanceId(member.instanceId))))
        .remarking(member.generation < 0 && !member.id.isEmpty() ? "INVITED" : null);
  }

  /** With {@code range} and the members' own ids, there is only one right assignment. */
  Step consumerHeartbeat() {
    Member member = member();
    var request =
        new ConsumerGroupHeartbeatRequest()
            .groupId(cast.group())
            .memberId(member.name)
            .instanceId(member.instanceId)
            .memberEpoch(member.generation);
    if (member.generation <= 0 || cast.oneIn(15)) {
      request
          .memberEpoch(0)
          .rebalanceTimeoutMs(PATIENCE_MS)
          .serverAssignor("range")
          .subscribedTopicNames(cast.some(cast::topic))
          .topicPartitions(List.of());
    } else if (cast.oneIn(8)) {
      request.memberEpoch(cast.any(-1, -2));
    } else {
      request
          .topicPartitions(cast.oneIn(3) ? null : member.told)
          .subscribedTopicNames(cast.oneIn(6) ? cast.some(cast::topic) : null);
    }
    return Step.of(
        request,
        ConsumerGroupHeartbeatResponse.class,
        reply -> {
          if (reply.errorCode() == NONE) {
            member.id = reply.memberId();
            member.generation = reply.memberEpoch();
          } else if (reply.errorCode() == UNKNOWN_MEMBER_ID
              || reply.errorCode() == FENCED_MEMBER_EPOCH) {
            member.forget();
          }
          if (reply.assignment() != null) {
            member.told =
                cast.topics().stream()
                    .flatMap(
                        topic ->
                            reply.assignment().topicPartitions().stream()
                                .filter(each -> each.topicId().equals(cast.idOf(topic))))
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
