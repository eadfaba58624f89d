package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.List;
import java.util.UUID;

/**
 * A member of a consumer group (KIP-848) that a test drives one heartbeat at a time. It remembers
 * the last assignment that it received, and acknowledges it only when the test says so.
 */
public final class WireConsumerMember {
  public static final int REBALANCE_MS = 20_000;

  /**
   * The same member, for requests that both group protocols share, such as OffsetCommit. Its
   * generation is the member epoch.
   */
  public final WireClassicMember member;

  public final WireTopic topic;
  private List<ConsumerGroupHeartbeatRequest.TopicPartitions> assignment = List.of();

  public WireConsumerMember(WireClassicMember member, WireTopic topic) {
    this.member = member;
    this.topic = topic;
    member.id = UUID.randomUUID().toString();
  }

  public ConsumerGroupHeartbeatRequest request() {
    return new ConsumerGroupHeartbeatRequest()
        .groupId(member.group)
        .memberId(member.id)
        .instanceId(member.instanceId)
        .memberEpoch(member.generation);
  }

  public ConsumerGroupHeartbeatRequest joinRequest() {
    return request()
        .memberEpoch(0)
        .rebalanceTimeoutMs(REBALANCE_MS)
        .subscribedTopicNames(List.of(topic.name()))
        .topicPartitions(List.of());
  }

  public ConsumerGroupHeartbeatRequest requestWithAssignment() {
    return request().topicPartitions(assignment);
  }

  public ConsumerGroupHeartbeatResponse send(ConsumerGroupHeartbeatRequest request) {
    var response = member.wire.send(request).receive(ConsumerGroupHeartbeatResponse.class);
    if (response.errorCode() == NONE) {
      member.generation = response.memberEpoch();
    }
    if (response.assignment() != null) {
      assignment =
          response.assignment().topicPartitions().stream()
              .map(
                  each ->
                      new ConsumerGroupHeartbeatRequest.TopicPartitions()
                          .topicId(each.topicId())
                          .partitions(each.partitions()))
              .toList();
    }
    return response;
  }

  public WireConsumerMember succeed(ConsumerGroupHeartbeatRequest request) {
    var response = send(request);
    assertThat(response.errorCode()).as(response.errorMessage()).isEqualTo(NONE);
    return this;
  }

  public WireConsumerMember join() {
    return succeed(joinRequest());
  }

  /** Sends a heartbeat that does not report the owned partitions. */
  public WireConsumerMember heartbeat() {
    return succeed(request());
  }

  /** Sends a heartbeat that reports the last assignment as owned. */
  public WireConsumerMember acknowledgeAssignment() {
    return succeed(requestWithAssignment());
  }

  /**
   * Heartbeats, without acknowledging, until this many partitions are assigned. It has to poll
   * because Apache Kafka computes assignments in the background.
   */
  public WireConsumerMember awaitAssignment(int partitions) {
    BrokerTestBase.eventually().until(() -> heartbeat().partitions().size() == partitions);
    return this;
  }

  public List<Integer> partitions() {
    return assignment.stream().flatMap(each -> each.partitions().stream()).sorted().toList();
  }

  public ConsumerGroupDescribeResponse.DescribedGroup describe() {
    return member
        .wire
        .send(new ConsumerGroupDescribeRequest().groupIds(List.of(member.group)))
        .receive(ConsumerGroupDescribeResponse.class)
        .groups()
        .get(0);
  }
}
