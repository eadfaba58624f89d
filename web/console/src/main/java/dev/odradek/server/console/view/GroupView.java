package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.DeleteGroupCommand;
import dev.odradek.server.console.query.DescribeGroupsQuery;
import dev.odradek.server.console.query.ListGroupsQuery;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Groups of every type, with their members and their lag. */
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
   * {@code lag} is the sum over the partitions with an offset. It is absent if there are none, or
   * the leader of one did not respond.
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

  /**
   * {@code lag} is the distance from the committed offset to the high watermark. A share group has
   * a start offset instead, and no single member. Its lag leaves out the records that are finished.
   */
  @SchemaName("Progress")
  public record PartitionLag(
      String topic,
      int partition,
      @Nullable String member,
      @Nullable Long committedOffset,
      @Nullable Long startOffset,
      @Nullable Long highWatermark,
      @Nullable Long lag) {
    public boolean hasOffset() {
      return committedOffset != null || startOffset != null;
    }
  }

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

  public DeleteGroupCommand.DeletedGroup delete(Id input) {
    authorizer.require(principal, AclOperation.DELETE, GROUP, input.group);
    return queries.send(coordinatorOf(input.group), principal, new DeleteGroupCommand(input.group));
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
            .flatMap(GroupLag::topicsOf)
            .distinct()
            .toList();
    var lag = new GroupLag(LeaderLogs.of(topics, queries, principal));
    List<GroupDetail> groups = new ArrayList<>();
    byCoordinator.forEach(
        (broker, result) ->
            result.groups().forEach(group -> groups.add(lag.detailOf(group, broker))));
    return groups;
  }
}
