package dev.odradek.server.console.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.console.query.DescribeGroupsQuery;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionCommit;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionStart;
import dev.odradek.server.console.query.DescribeGroupsQuery.TopicAssignment;
import dev.odradek.server.console.query.LogOffsetsQuery;
import dev.odradek.server.console.view.GroupView.GroupDetail;
import dev.odradek.server.console.view.GroupView.GroupSummary;
import dev.odradek.server.console.view.GroupView.PartitionLag;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins what a coordinator says of a group with the logs of its partitions' leaders. */
record GroupLag(Map<TopicPartition, LogOffsetsQuery.ReplicaLog> logs) {
  static Stream<String> topicsOf(GroupDescription group) {
    return Stream.of(
            group.commits().stream().map(PartitionCommit::topic),
            startsOf(group).partitions().stream().map(PartitionStart::topic),
            group.members().stream()
                .flatMap(member -> member.assignment().stream())
                .map(TopicAssignment::topic))
        .flatMap(topics -> topics)
        .distinct()
        .sorted();
  }

  private static DescribeGroupsQuery.ShareStarts startsOf(GroupDescription group) {
    return Objects.requireNonNullElse(
        group.starts(), new DescribeGroupsQuery.ShareStarts(List.of(), false));
  }

  GroupDetail detailOf(GroupDescription group, int coordinator) {
    List<PartitionLag> partitions = partitionsOf(group);
    List<PartitionLag> started = partitions.stream().filter(PartitionLag::hasOffset).toList();
    Long lag =
        startsOf(group).isPartial()
                || started.isEmpty()
                || started.stream().anyMatch(each -> each.lag() == null)
            ? null
            : started.stream().mapToLong(each -> requireNonNull(each.lag())).sum();
    return new GroupDetail(
        new GroupSummary(
            group.id(),
            coordinator,
            group.state(),
            group.protocol(),
            group.members().size(),
            topicsOf(group).toList(),
            lag),
        group.assignor(),
        group.lastRebalance(),
        group.members(),
        partitions);
  }

  private List<PartitionLag> partitionsOf(GroupDescription group) {
    Map<TopicPartition, String> owners = new HashMap<>();
    for (DescribeGroupsQuery.Member member : group.members()) {
      for (TopicAssignment assignment : member.assignment()) {
        assignment
            .partitions()
            .forEach(
                index -> owners.put(new TopicPartition(assignment.topic(), index), member.id()));
      }
    }
    Map<TopicPartition, Long> commits = new HashMap<>();
    group.commits().stream()
        .filter(commit -> commit.offset() >= 0)
        .forEach(
            commit ->
                commits.put(
                    new TopicPartition(commit.topic(), commit.partition()), commit.offset()));
    Map<TopicPartition, PartitionStart> starts = new HashMap<>();
    startsOf(group)
        .partitions()
        .forEach(start -> starts.put(new TopicPartition(start.topic(), start.partition()), start));
    boolean isShared = group.protocol().equals(DescribeGroupsQuery.SHARE);
    return Stream.of(owners.keySet(), commits.keySet(), starts.keySet())
        .flatMap(Set::stream)
        .distinct()
        .sorted(comparing(TopicPartition::topic).thenComparing(TopicPartition::partition))
        .map(
            name ->
                isShared
                    ? ofShareGroup(name, starts.get(name))
                    : ofConsumers(name, owners.get(name), commits.get(name)))
        .toList();
  }

  private PartitionLag ofConsumers(
      TopicPartition name, @Nullable String owner, @Nullable Long committed) {
    Long end = highWatermarkOf(name);
    return new PartitionLag(
        name.topic(),
        name.partition(),
        owner,
        committed,
        null,
        end,
        end == null || committed == null ? null : Math.max(0, end - committed));
  }

  private PartitionLag ofShareGroup(TopicPartition name, @Nullable PartitionStart start) {
    return new PartitionLag(
        name.topic(),
        name.partition(),
        null,
        null,
        start == null ? null : start.offset(),
        highWatermarkOf(name),
        start == null ? null : start.lag());
  }

  private @Nullable Long highWatermarkOf(TopicPartition name) {
    LogOffsetsQuery.ReplicaLog log = logs.get(name);
    return log == null ? null : log.highWatermark();
  }
}
