package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.desk.AskGroupIds;
import dev.odradek.server.desk.AskGroups;
import dev.odradek.server.desk.AskLogs;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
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

/** Consumer groups, and how far each is behind. */
public record GroupView(Desk desk, Guest guest) {
  public record Search(
      @Nullable String search, @Nullable Integer offset, @Nullable Integer limit) {}

  public record Id(String group) {}

  /** It is partial while a broker does not answer. */
  @SchemaName("GroupList")
  public record GroupList(int total, boolean isPartial, List<GroupSummary> groups) {}

  /**
   * The lag is the sum over the partitions that have a commit. It is missing while one's leader
   * does not answer.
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
      AskGroups.@Nullable LastRebalance lastRebalance,
      List<AskGroups.Member> members,
      List<Progress> partitions) {}

  /** The lag is from the committed offset to the high watermark. */
  @SchemaName("Progress")
  public record Progress(
      String topic,
      int partition,
      @Nullable String member,
      @Nullable Long committedOffset,
      @Nullable Long highWatermark,
      @Nullable Long lag) {}

  public GroupList list(Search asked) {
    int brokers = desk.latest().brokers().size();
    Map<Integer, AskGroupIds.Ids> answers = desk.askAll(guest, new AskGroupIds());
    Predicate<String> isWanted = Paging.containing(asked.search);
    SortedMap<String, Integer> coordinators = new TreeMap<>();
    answers.forEach(
        (broker, answer) ->
            answer.ids().stream().filter(isWanted).forEach(id -> coordinators.put(id, broker)));
    Map<Integer, AskGroups> questions =
        Paging.of(asked.offset, asked.limit).cut(List.copyOf(coordinators.entrySet())).stream()
            .collect(
                groupingBy(
                    Map.Entry::getValue,
                    mapping(Map.Entry::getKey, collectingAndThen(toList(), AskGroups::new))));
    List<GroupSummary> page =
        withLag(desk.askEach(guest, questions)).stream()
            .map(GroupDetail::summary)
            .sorted(comparing(GroupSummary::id))
            .toList();
    return new GroupList(coordinators.size(), answers.size() < brokers, page);
  }

  public GroupDetail describe(Id asked) {
    desk.require(guest, DESCRIBE, GROUP, asked.group);
    int coordinator = coordinatorOf(asked.group);
    return withLag(
            Map.of(coordinator, desk.ask(coordinator, guest, new AskGroups(List.of(asked.group)))))
        .stream()
        .findAny()
        .orElseThrow(() -> absent(asked.group));
  }

  /** For groups that this broker coordinates. */
  public List<GroupDetail> coordinatedHere(List<String> ids) {
    return withLag(Map.of(desk.brokerId(), new AskGroups(ids).answer(desk, guest)));
  }

  int coordinatorOf(String group) {
    Topic offsets = desk.latest().topic(Topic.CONSUMER_OFFSETS);
    if (offsets == null) {
      throw absent(group);
    }
    return TopicView.leaderOf(offsets, offsets.homeOf(group));
  }

  private static Problem absent(String group) {
    return new Problem(
        GROUP_ID_NOT_FOUND,
        "There is no group " + quote(group) + ". One appears when a consumer joins it.");
  }

  private List<GroupDetail> withLag(Map<Integer, AskGroups.States> byCoordinator) {
    List<String> topics =
        byCoordinator.values().stream()
            .flatMap(answer -> answer.groups().stream())
            .flatMap(GroupView::topicsOf)
            .distinct()
            .toList();
    Map<TopicPartition, AskLogs.Log> logs = new AskLogs(topics).ofLeaders(desk, guest);
    List<GroupDetail> groups = new ArrayList<>();
    byCoordinator.forEach(
        (broker, answer) ->
            answer.groups().forEach(group -> groups.add(withLag(group, broker, logs))));
    return groups;
  }

  private static Stream<String> topicsOf(AskGroups.State group) {
    return Stream.concat(
            group.commits().stream().map(AskGroups.Commit::topic),
            group.members().stream()
                .flatMap(member -> member.assignment().stream())
                .map(AskGroups.Share::topic))
        .distinct()
        .sorted();
  }

  private static GroupDetail withLag(
      AskGroups.State group, int coordinator, Map<TopicPartition, AskLogs.Log> logs) {
    Map<TopicPartition, String> owners = new HashMap<>();
    for (AskGroups.Member member : group.members()) {
      member
          .assignment()
          .forEach(
              share ->
                  share
                      .partitions()
                      .forEach(
                          index ->
                              owners.put(new TopicPartition(share.topic(), index), member.id())));
    }
    Map<TopicPartition, Long> commits = new HashMap<>();
    group.commits().stream()
        .filter(commit -> commit.offset() >= 0)
        .forEach(
            commit ->
                commits.put(
                    new TopicPartition(commit.topic(), commit.partition()), commit.offset()));
    List<Progress> partitions =
        Stream.concat(owners.keySet().stream(), commits.keySet().stream())
            .distinct()
            .sorted(comparing(TopicPartition::topic).thenComparing(TopicPartition::partition))
            .map(name -> progress(name, owners.get(name), commits.get(name), logs.get(name)))
            .toList();
    List<Progress> committed =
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

  private static Progress progress(
      TopicPartition name,
      @Nullable String owner,
      @Nullable Long committed,
      AskLogs.@Nullable Log log) {
    return new Progress(
        name.topic(),
        name.partition(),
        owner,
        committed,
        log == null ? null : log.highWatermark(),
        log == null || committed == null ? null : Math.max(0, log.highWatermark() - committed));
  }
}
