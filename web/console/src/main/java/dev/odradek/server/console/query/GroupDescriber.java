package dev.odradek.server.console.query;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.coordinator.consumer.ConsumerProtocol;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.coordinator.group.StreamsGroup;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.ShareGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.LastRebalance;
import dev.odradek.server.console.query.DescribeGroupsQuery.Member;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionCommit;
import dev.odradek.server.console.query.DescribeGroupsQuery.TaskRole;
import dev.odradek.server.console.query.DescribeGroupsQuery.Tasks;
import dev.odradek.server.console.query.DescribeGroupsQuery.TopicAssignment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Describes a group of any type, under its shard's lock. It leaves out the topics that are not
 * visible.
 */
record GroupDescriber(Predicate<String> isVisible) {
  GroupDescription describe(Group group) {
    var consumers = group.protocols().describeConsumer();
    if (consumers != null) {
      return describe(
          group, consumers.assignorName(), consumers.members().stream().map(this::describe));
    }
    var classic = group.protocols().describeClassic();
    if (classic != null) {
      boolean areConsumers = classic.protocolType().equals(ConsumerProtocol.PROTOCOL_TYPE);
      return describe(
          group,
          classic.protocolData(),
          classic.members().stream().map(member -> describe(member, areConsumers)));
    }
    if (group.members() instanceof StreamsGroup streams) {
      var described = streams.describe();
      Map<String, Set<TopicPartition>> read = streams.activePartitions();
      return describe(
          group,
          Objects.requireNonNullElse(described.assignorName(), ""),
          described.members().stream()
              .map(member -> describe(member, read.getOrDefault(member.memberId(), Set.of()))));
    }
    var share = ((ShareGroup) group.members()).describe();
    return describe(group, share.assignorName(), share.members().stream().map(this::describe));
  }

  private GroupDescription describe(Group group, String assignor, Stream<Member> members) {
    ListedGroup summary = group.members().asListedGroup();
    List<PartitionCommit> commits =
        group.offsets().all().entrySet().stream()
            .filter(each -> isVisible.test(each.getKey().topic()))
            .map(
                each ->
                    new PartitionCommit(
                        each.getKey().topic(),
                        each.getKey().partition(),
                        each.getValue().offset(),
                        each.getValue().commitTimestamp()))
            .toList();
    return new GroupDescription(
        summary.groupId(),
        summary.groupState(),
        summary.groupType(),
        assignor,
        members.toList(),
        commits,
        LastRebalance.of(group.lastRebalance()),
        null);
  }

  private Member describe(ConsumerGroupDescribeResponse.Member member) {
    return new Member(
        member.memberId(),
        member.instanceId(),
        member.clientId(),
        member.clientHost(),
        visible(
            member.assignment().topicPartitions().stream()
                .map(each -> new TopicAssignment(each.topicName(), each.partitions()))),
        null);
  }

  private Member describe(StreamsGroupDescribeResponse.Member member, Set<TopicPartition> read) {
    Map<String, List<Integer>> byTopic =
        read.stream()
            .sorted(comparing(TopicPartition::partition))
            .collect(
                groupingBy(TopicPartition::topic, mapping(TopicPartition::partition, toList())));
    return new Member(
        member.memberId(),
        member.instanceId(),
        member.clientId(),
        member.clientHost(),
        visible(
            byTopic.entrySet().stream()
                .map(each -> new TopicAssignment(each.getKey(), each.getValue()))),
        Stream.concat(
                tasks(TaskRole.ACTIVE, member.assignment().activeTasks()),
                tasks(TaskRole.STANDBY, member.assignment().standbyTasks()))
            .toList());
  }

  private static Stream<Tasks> tasks(
      TaskRole role, List<StreamsGroupDescribeResponse.TaskIds> ids) {
    return ids.stream().map(each -> new Tasks(role, each.subtopologyId(), each.partitions()));
  }

  private Member describe(ShareGroupDescribeResponse.Member member) {
    return new Member(
        member.memberId(),
        null,
        member.clientId(),
        member.clientHost(),
        visible(
            member.assignment().topicPartitions().stream()
                .map(each -> new TopicAssignment(each.topicName(), each.partitions()))),
        null);
  }

  private Member describe(DescribeGroupsResponse.DescribedGroupMember member, boolean isConsumer) {
    Stream<TopicAssignment> assignments;
    try {
      assignments =
          isConsumer
              ? ConsumerProtocol.readAssignment(member.memberAssignment())
                  .assignedPartitions()
                  .stream()
                  .map(each -> new TopicAssignment(each.topic(), each.partitions()))
              : Stream.empty();
    } catch (MalformedException e) {
      // The group's leader wrote these bytes, and the broker never validated them.
      assignments = Stream.empty();
    }
    return new Member(
        member.memberId(),
        member.groupInstanceId(),
        member.clientId(),
        member.clientHost(),
        visible(assignments),
        null);
  }

  private List<TopicAssignment> visible(Stream<TopicAssignment> assignments) {
    return assignments
        .filter(assignment -> isVisible.test(assignment.topic()))
        .sorted(comparing(TopicAssignment::topic))
        .toList();
  }
}
