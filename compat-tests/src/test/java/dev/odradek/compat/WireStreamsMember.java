package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.StreamsGroupDescribeRequest;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Subtopology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskIds;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TopicInfo;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Topology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A member of a streams group (KIP-1071) that a test drives one heartbeat at a time. It remembers
 * the last tasks that it received, and acknowledges them only when the test says so. A task is
 * written as {@code subtopology_partition}.
 */
public final class WireStreamsMember {
  /** The same member, for requests such as OffsetCommit. Its generation is the member epoch. */
  public final WireClassicMember member;

  public String processId = UUID.randomUUID().toString();
  public StreamsGroupHeartbeatResponse last;
  private final List<Subtopology> subtopologies;
  private List<TaskIds> active = List.of();
  private List<TaskIds> standby = List.of();
  private int endpointEpoch;

  public WireStreamsMember(WireClassicMember member, Subtopology... subtopologies) {
    this.member = member;
    this.subtopologies = List.of(subtopologies);
    member.id = UUID.randomUUID().toString();
  }

  public static Subtopology reading(String id, String... topics) {
    return new Subtopology().subtopologyId(id).sourceTopics(List.of(topics));
  }

  public static List<TopicInfo> internal(String name) {
    return List.of(new TopicInfo().name(name));
  }

  public StreamsGroupHeartbeatRequest request() {
    return new StreamsGroupHeartbeatRequest()
        .groupId(member.group)
        .memberId(member.id)
        .instanceId(member.instanceId)
        .memberEpoch(member.generation)
        .endpointInformationEpoch(endpointEpoch);
  }

  public StreamsGroupHeartbeatRequest joinRequest() {
    return request()
        .memberEpoch(0)
        .rebalanceTimeoutMs(WireConsumerMember.REBALANCE_MS)
        .processId(processId)
        .topology(new Topology().subtopologies(subtopologies))
        .activeTasks(List.of())
        .standbyTasks(List.of())
        .warmupTasks(List.of());
  }

  public StreamsGroupHeartbeatRequest requestWithTasks() {
    return request().activeTasks(active).standbyTasks(standby).warmupTasks(List.of());
  }

  public ErrorCode errorOf(StreamsGroupHeartbeatRequest request) {
    return errorOf(request, 1);
  }

  public ErrorCode errorOf(StreamsGroupHeartbeatRequest request, int version) {
    last = member.wire.send(request, version).receive(StreamsGroupHeartbeatResponse.class);
    if (last.errorCode() == NONE) {
      member.generation = last.memberEpoch();
      endpointEpoch = last.endpointInformationEpoch();
    }
    if (last.activeTasks() != null) {
      active = toRequest(last.activeTasks());
      standby = toRequest(last.standbyTasks());
    }
    return last.errorCode();
  }

  private static List<TaskIds> toRequest(List<StreamsGroupHeartbeatResponse.TaskIds> lists) {
    return lists.stream()
        .map(
            each -> new TaskIds().subtopologyId(each.subtopologyId()).partitions(each.partitions()))
        .toList();
  }

  public WireStreamsMember succeed(StreamsGroupHeartbeatRequest request) {
    assertThat(errorOf(request)).as(last.errorMessage()).isEqualTo(NONE);
    return this;
  }

  public WireStreamsMember join() {
    return succeed(joinRequest());
  }

  public WireStreamsMember leave() {
    return succeed(request().memberEpoch(-1));
  }

  /** Sends a heartbeat that does not report the owned tasks. */
  public WireStreamsMember heartbeat() {
    return succeed(request());
  }

  /** Sends a heartbeat that reports the last tasks as owned. */
  public WireStreamsMember acknowledge() {
    return succeed(requestWithTasks());
  }

  /** Heartbeats, without acknowledging, until this many tasks are active. */
  public WireStreamsMember awaitActive(int tasks) {
    BrokerTestBase.eventually().until(() -> heartbeat().activeTasks().size() == tasks);
    return this;
  }

  /** Heartbeats until a response has the status, and returns its text. */
  public String awaitStatus(int code) {
    return BrokerTestBase.eventually()
        .until(() -> heartbeat().statuses().get(code), Objects::nonNull);
  }

  /** Has the members acknowledge their tasks until the group is stable. */
  public static void settle(WireStreamsMember... members) {
    BrokerTestBase.eventually()
        .until(
            () -> {
              Stream.of(members).forEach(WireStreamsMember::acknowledge);
              return members[0].describe().groupState().equals("Stable");
            });
  }

  /** Returns the texts of the last response's statuses, by code. */
  public Map<Integer, String> statuses() {
    return last.status().stream()
        .collect(toMap(each -> (int) each.statusCode(), each -> each.statusDetail()));
  }

  public List<String> activeTasks() {
    return names(active);
  }

  public List<String> standbyTasks() {
    return names(standby);
  }

  private static List<String> names(List<TaskIds> lists) {
    return lists.stream()
        .flatMap(
            each -> each.partitions().stream().map(index -> each.subtopologyId() + "_" + index))
        .sorted()
        .toList();
  }

  public StreamsGroupDescribeResponse.DescribedGroup describe() {
    return member
        .wire
        .send(
            new StreamsGroupDescribeRequest()
                .groupIds(List.of(member.group))
                .includeTopologyDescription(true))
        .receive(StreamsGroupDescribeResponse.class)
        .groups()
        .get(0);
  }
}
