package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.consumer.ConsumerProtocol;
import dev.odradek.coordinator.group.Group;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescriptions;
import dev.odradek.server.console.query.DescribeGroupsQuery.LastRebalance;
import dev.odradek.server.console.query.DescribeGroupsQuery.Member;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionCommit;
import dev.odradek.server.console.query.DescribeGroupsQuery.TopicAssignment;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads groups from this broker's coordinator, without the topics that the principal may not
 * describe.
 */
public record DescribeGroupsQueryHandler(ConsoleAuthorizer authorizer, GroupCoordinator groups)
    implements QueryHandler<DescribeGroupsQuery, GroupDescriptions> {
  @Override
  public GroupDescriptions handle(HttpPrincipal principal, DescribeGroupsQuery query) {
    Permissions permissions = authorizer.permissionsOf(principal);
    Predicate<String> isVisible = topic -> permissions.permits(DESCRIBE, TOPIC, topic);
    return new GroupDescriptions(
        query.ids().stream()
            .filter(id -> permissions.permits(DESCRIBE, GROUP, id))
            .flatMap(
                id -> Awaits.await(groups.peek(id, group -> describe(group, isVisible))).stream())
            .toList());
  }

  private static GroupDescription describe(Group group, Predicate<String> isVisible) {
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
    var consumerGroup = group.protocols().describeConsumer();
    if (consumerGroup != null) {
      List<Member> members =
          consumerGroup.members().stream().map(member -> describe(member, isVisible)).toList();
      return new GroupDescription(
          summary.groupId(),
          summary.groupState(),
          "consumer",
          consumerGroup.assignorName(),
          members,
          commits,
          LastRebalance.of(group.lastRebalance()));
    }
    var classicGroup = requireNonNull(group.protocols().describeClassic());
    boolean areConsumers = classicGroup.protocolType().equals(ConsumerProtocol.PROTOCOL_TYPE);
    List<Member> members =
        classicGroup.members().stream()
            .map(member -> describe(member, areConsumers, isVisible))
            .toList();
    return new GroupDescription(
        summary.groupId(),
        summary.groupState(),
        "classic",
        classicGroup.protocolData(),
        members,
        commits,
        LastRebalance.of(group.lastRebalance()));
  }

  private static Member describe(
      ConsumerGroupDescribeResponse.Member member, Predicate<String> isVisible) {
    return new Member(
        member.memberId(),
        member.instanceId(),
        member.clientId(),
        member.clientHost(),
        visible(
            member.assignment().topicPartitions().stream()
                .map(each -> new TopicAssignment(each.topicName(), each.partitions())),
            isVisible));
  }

  private static Member describe(
      DescribeGroupsResponse.DescribedGroupMember member,
      boolean isConsumer,
      Predicate<String> isVisible) {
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
        visible(assignments, isVisible));
  }

  private static List<TopicAssignment> visible(
      Stream<TopicAssignment> assignments, Predicate<String> isVisible) {
    return assignments
        .filter(assignment -> isVisible.test(assignment.topic()))
        .sorted(comparing(TopicAssignment::topic))
        .toList();
  }
}
