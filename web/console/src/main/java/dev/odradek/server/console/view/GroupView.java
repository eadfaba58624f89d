package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.DescribeGroupsQuery;
import dev.odradek.server.console.query.ListGroupsQuery;
import dev.odradek.server.console.query.LogOffsetsQuery;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Consumer groups, with their members and their lag. */
public record GroupView(
    int brokerId,
    ConsoleAuthorizer authorizer,
    MetadataReader metadata,
    QueryClient queries,
    HttpPrincipal principal) {
  public record Search(
      @Nullable String search, @Nullable Integer offset, @Nullable Integer limit) {}

  public record Id(String group) {}

  /** {@code isPartial} is true if a broker did not respond, so that its groups are missing. */
  @SchemaName("GroupList")
  public record GroupList(int total, boolean isPartial, List<GroupSummary> groups) {}

  /**
   * {@code lag} is the sum over the partitions with a committed offset. It is absent if there are
   * none, or the leader of one did not respond.
   */
  @SchemaName("GroupSummary")
  public record GroupSummary(
      String id,
      int coordinator,
      String state,
      String protocol,
      int members,
      List<String> topics,
      @Nullable Long lag) {}

  @SchemaName("GroupDetail")
  public record GroupDetail(
      GroupSummary summary,
      String assignor,
      DescribeGroupsQuery.@Nullable LastRebalance lastRebalance,
      List<DescribeGroupsQuery.Member> members,
      List<PartitionLag> partitions) {}

  /** {@code lag} is the distance from the committed offset to the high watermark. */
  @SchemaName("Progress")
  public record PartitionLag(
      String topic,
      int partition,
      @Nullable String member,
      @Nullable Long committedOffset,
      @Nullable Long highWatermark,
      @Nullable Long lag) {}

  public GroupList list(Search input) {
    int brokers = metadata.latest().brokers().size();
    Map<Integer, ListGroupsQuery.GroupIds> results =
        queries.broadcast(principal, new ListGroupsQuery());
    Predicate<String> matchesSearch = Paging.containing(input.search);
    SortedMap<String, Integer> coordinators = new TreeMap<>();
    results.forEach(
        (broker, result) ->
            result.ids().stream()
                .filter(matchesSearch)
                .forEach(id -> coordinators.put(id, broker)));
    Map<Integer, DescribeGroupsQuery> queryByBroker =
        Paging.of(input.offset, input.limit).slice(List.copyOf(coordinators.entrySet())).stream()
            .collect(
                groupingBy(
                    Map.Entry::getValue,
                    mapping(
                        Map.Entry::getKey, collectingAndThen(toList(), DescribeGroupsQuery::new))));
    List<GroupSummary> page =
        withLag(queries.sendEach(principal, queryByBroker)).stream()
            .map(GroupDetail::summary)
            .sorted(comparing(GroupSummary::id))
            .toList();
    return new GroupList(coordinators.size(), results.size() < brokers, page);
  }

  public GroupDetail describe(Id input) {
    authorizer.require(principal, DESCRIBE, GROUP, input.group);
    int coordinator = coordinatorOf(input.group);
    return withLag(
            Map.of(
                coordinator,
                queries.send(
                    coordinator, principal, new DescribeGroupsQuery(List.of(input.group)))))
        .stream()
        .findAny()
        .orElseThrow(() -> groupNotFound(input.group));
  }

  /** Describes groups that this broker coordinates. */
  public List<GroupDetail> describeLocal(List<String> ids) {
    return withLag(
        Map.of(brokerId, queries.send(brokerId, principal, new DescribeGroupsQuery(ids))));
  }

  int coordinatorOf(String group) {
    Topic offsets = metadata.latest().topic(Topic.CONSUMER_OFFSETS);
    if (offsets == null) {
      throw groupNotFound(group);
    }
    return TopicView.leaderOf(offsets, offsets.partitionFor(group));
  }

  private static HttpApiException groupNotFound(String group) {
    return new HttpApiException(
        GROUP_ID_NOT_FOUND,
        "There is no group " + quote(group) + ". One appears when a consumer joins it.");
  }

  private List<GroupDetail> withLag(
      Map<Integer, DescribeGroupsQuery.GroupDescriptions> byCoordinator) {
    List<String> topics =
        byCoordinator.values().stream()
            .flatMap(result -> result.groups().stream())
            .flatMap(GroupView::topicsOf)
            .distinct()
            .toList();
    Map<TopicPartition, LogOffsetsQuery.ReplicaLog> logs =
        LeaderLogs.of(topics, queries, principal);
    List<GroupDetail> groups = new ArrayList<>();
    byCoordinator.forEach(
        (broker, result) ->
            result.groups().forEach(group -> groups.add(withLag(group, broker, logs))));
    return groups;
  }

  private static Stream<String> topicsOf(DescribeGroupsQuery.GroupDescription group) {
    return Stream.concat(
            group.commits().stream().map(DescribeGroupsQuery.PartitionCommit::topic),
            group.members().stream()
                .flatMap(member -> member.assignment().stream())
                .map(DescribeGroupsQuery.TopicAssignment::topic))
        .distinct()
        .sorted();
  }

  private static GroupDetail withLag(
      DescribeGroupsQuery.GroupDescription group,
      int coordinator,
      Map<TopicPartition, LogOffsetsQuery.ReplicaLog> logs) {
    Map<TopicPartition, String> owners = new HashMap<>();
    for (DescribeGroupsQuery.Member member : group.members()) {
      member
          .assignment()
          .forEach(
              assignment ->
                  assignment
                      .partitions()
                      .forEach(
                          index ->
                              owners.put(
                                  new TopicPartition(assignment.topic(), index), member.id())));
    }
    Map<TopicPartition, Long> commits = new HashMap<>();
    group.commits().stream()
        .filter(commit -> commit.offset() >= 0)
        .forEach(
            commit ->
                commits.put(
                    new TopicPartition(commit.topic(), commit.partition()), commit.offset()));
    List<PartitionLag> partitions =
        Stream.concat(owners.keySet().stream(), commits.keySet().stream())
            .distinct()
            .sorted(comparing(TopicPartition::topic).thenComparing(TopicPartition::partition))
            .map(name -> partitionLag(name, owners.get(name), commits.get(name), logs.get(name)))
            .toList();
    List<PartitionLag> committed =
        partitions.stream().filter(each -> each.committedOffset != null).toList();
    Long lag =
        committed.isEmpty() || committed.stream().anyMatch(each -> each.lag == null)
            ? null
            : committed.stream().mapToLong(each -> requireNonNull(each.lag)).sum();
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

  private static PartitionLag partitionLag(
      TopicPartition name,
      @Nullable String owner,
      @Nullable Long committed,
      LogOffsetsQuery.@Nullable ReplicaLog log) {
    return new PartitionLag(
        name.topic(),
        name.partition(),
        owner,
        committed,
        log == null ? null : log.highWatermark(),
        log == null || committed == null ? null : Math.max(0, log.highWatermark() - committed));
  }
}
