package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.console.query.AlterShareOffsetsCommand;
import dev.odradek.server.console.query.CommitOffsetsCommand;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.DescribeGroupsQuery;
import dev.odradek.server.console.query.OffsetsForTimeQuery;
import dev.odradek.server.console.query.PartitionOffset;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Resets the committed offsets, or the start offsets, of a group that has no members, like {@code
 * kafka-consumer-groups.sh --reset-offsets}.
 */
public record OffsetReset(
    ConsoleAuthorizer authorizer,
    QueryClient queries,
    TopicView topics,
    GroupView groups,
    HttpPrincipal principal) {
  public enum Target {
    EARLIEST,
    LATEST,
    OFFSET,
    TIMESTAMP
  }

  /**
   * {@code value} is the offset or the timestamp. An offset is clamped to each partition's range.
   */
  public record ResetSpec(
      String group, String topic, @Nullable Integer partition, Target to, @Nullable Long value) {}

  public OffsetsForTimeQuery.PartitionOffsets reset(ResetSpec input) {
    if ((input.to == Target.OFFSET || input.to == Target.TIMESTAMP)
        ? input.value == null || input.value < 0
        : input.value != null) {
      throw HttpApiException.invalid(
          "Give a value of 0 or more for an offset or a timestamp, and none for earliest or latest.");
    }
    authorizer.require(principal, READ, GROUP, input.group);
    GroupView.GroupSummary group = groups.describe(new GroupView.Id(input.group)).summary();
    Topic topic = topics.find(input.topic);
    List<PartitionOffset> positions = new ArrayList<>();
    TopicView.partitionsOf(topic, input.partition).stream()
        .collect(
            groupingBy(
                partition -> TopicView.leaderOf(topic, partition),
                mapping(PartitionRegistration::index, toList())))
        .forEach(
            (leader, indexes) ->
                positions.addAll(
                    targetOffsets(
                        input,
                        time ->
                            queries
                                .send(
                                    leader,
                                    principal,
                                    new OffsetsForTimeQuery(input.topic, indexes, time))
                                .positions())));
    positions.sort(comparingInt(PartitionOffset::partition));
    return queries.send(
        group.coordinator(),
        principal,
        group.protocol().equals(DescribeGroupsQuery.SHARE)
            ? new AlterShareOffsetsCommand(input.group, input.topic, positions)
            : new CommitOffsetsCommand(input.group, input.topic, positions));
  }

  private static List<PartitionOffset> targetOffsets(
      ResetSpec input, LongFunction<List<PartitionOffset>> offsetsAt) {
    return switch (input.to) {
      case EARLIEST -> offsetsAt.apply(OffsetLookup.EARLIEST);
      case LATEST -> offsetsAt.apply(OffsetLookup.LATEST);
      case TIMESTAMP -> offsetsAt.apply(requireNonNull(input.value));
      case OFFSET -> {
        long offset = requireNonNull(input.value);
        List<PartitionOffset> starts = offsetsAt.apply(OffsetLookup.EARLIEST);
        List<PartitionOffset> ends = offsetsAt.apply(OffsetLookup.LATEST);
        yield IntStream.range(0, starts.size())
            .mapToObj(
                i ->
                    new PartitionOffset(
                        starts.get(i).partition(),
                        Math.min(Math.max(offset, starts.get(i).offset()), ends.get(i).offset())))
            .toList();
      }
    };
  }
}
