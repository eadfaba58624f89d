package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.access.Rights;
import dev.odradek.server.desk.AskLogs;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.json.SchemaName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Topics, and the replicas of their partitions. */
public record TopicView(Desk desk, Guest guest) {
  public record Search(
      @Nullable String search,
      boolean internal,
      @Nullable Integer offset,
      @Nullable Integer limit) {}

  public record Choice(String topic, @Nullable Integer offset, @Nullable Integer limit) {}

  @SchemaName("TopicList")
  public record TopicList(int total, List<TopicSummary> topics) {}

  /**
   * Sums are those of the leaders, and are missing while one does not answer.
   *
   * @param offsets from the start to the high watermark. That is the number of records, but for
   *     compaction and transactions.
   */
  @SchemaName("TopicSummary")
  public record TopicSummary(
      String name,
      boolean isInternal,
      int partitions,
      int replicas,
      int underReplicated,
      int offline,
      @Nullable Long offsets,
      @Nullable Long sizeBytes) {}

  @SchemaName("TopicDetail")
  public record TopicDetail(String id, TopicSummary summary, List<PartitionState> partitions) {}

  @SchemaName("PartitionState")
  public record PartitionState(
      int partition,
      @Nullable Integer leader,
      @Nullable Long startOffset,
      @Nullable Long highWatermark,
      List<ReplicaState> replicas) {}

  @SchemaName("ReplicaState")
  public record ReplicaState(int broker, boolean isInSync, @Nullable Long endOffset) {}

  /** Throws {@link Problem} if it is not there, or the guest may not know. */
  Topic find(String name) {
    desk.require(guest, DESCRIBE, TOPIC, name);
    Topic topic = desk.latest().topic(name);
    if (topic == null) {
      throw new Problem(
          UNKNOWN_TOPIC_OR_PARTITION,
          "There is no topic " + quote(name) + ". Create it, or check the name.");
    }
    return topic;
  }

  /** One of them, or all. */
  static List<Placement> partitionsOf(Topic topic, @Nullable Integer index) {
    Placement one = index == null ? null : topic.partition(index);
    if (index != null && one == null) {
      throw new Problem(
          UNKNOWN_TOPIC_OR_PARTITION,
          "The topic %s has no partition %d. Choose from 0 to %d."
              .formatted(topic.name(), index, topic.partitions().size() - 1));
    }
    return one == null ? topic.partitions() : List.of(one);
  }

  static int leaderOf(Topic topic, Placement partition) {
    if (!partition.leadership().hasLeader()) {
      throw new Problem(
          LEADER_NOT_AVAILABLE,
          "%s-%d is offline, because %s"
              .formatted(topic.name(), partition.index(), partition.leadership().whyLeaderless()));
    }
    return partition.leadership().leader();
  }

  public TopicList list(Search asked) {
    Rights rights = desk.rightsOf(guest);
    Predicate<String> isWanted = Paging.containing(asked.search);
    List<Topic> all =
        desk.latest().topics().values().stream()
            .filter(
                topic ->
                    (asked.internal || !Topic.isInternal(topic.name()))
                        && isWanted.test(topic.name()))
            .filter(topic -> rights.include(DESCRIBE, TOPIC, topic.name()))
            .sorted(comparing(Topic::name))
            .toList();
    List<Topic> page = Paging.of(asked.offset, asked.limit).cut(all);
    Map<TopicPartition, AskLogs.Log> logs =
        new AskLogs(page.stream().map(Topic::name).toList()).ofLeaders(desk, guest);
    return new TopicList(
        all.size(), page.stream().map(topic -> summarize(topic, logs::get)).toList());
  }

  private TopicSummary summarize(
      Topic topic, Function<TopicPartition, AskLogs.@Nullable Log> leaders) {
    List<AskLogs.Log> logs =
        topic.partitions().stream()
            .map(each -> leaders.apply(new TopicPartition(topic.name(), each.index())))
            .filter(Objects::nonNull)
            .toList();
    boolean areAllKnown = logs.size() == topic.partitions().size();
    // Kafka tells sizes only to those who may describe the cluster.
    boolean showsSize =
        areAllKnown && desk.rightsOf(guest).include(DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    return new TopicSummary(
        topic.name(),
        Topic.isInternal(topic.name()),
        topic.partitions().size(),
        topic.partitions().get(0).replicas().size(),
        (int) topic.partitions().stream().filter(Placement::isUnderReplicated).count(),
        (int) topic.partitions().stream().filter(each -> !each.leadership().hasLeader()).count(),
        areAllKnown
            ? logs.stream().mapToLong(log -> log.highWatermark() - log.startOffset()).sum()
            : null,
        showsSize ? logs.stream().mapToLong(AskLogs.Log::sizeBytes).sum() : null);
  }

  public TopicDetail describe(Choice asked) {
    Topic topic = find(asked.topic);
    Map<Integer, Map<Integer, AskLogs.Log>> byPartition = new HashMap<>();
    desk.askAll(guest, new AskLogs(List.of(topic.name())))
        .forEach(
            (broker, answer) ->
                answer
                    .logs()
                    .forEach(
                        log ->
                            byPartition
                                .computeIfAbsent(log.partition(), index -> new HashMap<>())
                                .put(broker, log)));
    Function<TopicPartition, AskLogs.@Nullable Log> leaders =
        name ->
            byPartition
                .getOrDefault(name.partition(), Map.of())
                .get(topic.partitions().get(name.partition()).leadership().leader());
    return new TopicDetail(
        topic.id().toString(),
        summarize(topic, leaders),
        Paging.of(asked.offset, asked.limit).cut(topic.partitions()).stream()
            .map(
                partition ->
                    describe(partition, byPartition.getOrDefault(partition.index(), Map.of())))
            .toList());
  }

  private static PartitionState describe(Placement partition, Map<Integer, AskLogs.Log> logs) {
    Leadership leadership = partition.leadership();
    AskLogs.Log leaders = logs.get(leadership.leader());
    return new PartitionState(
        partition.index(),
        leadership.hasLeader() ? leadership.leader() : null,
        leaders == null ? null : leaders.startOffset(),
        leaders == null ? null : leaders.highWatermark(),
        partition.replicas().stream()
            .map(
                id ->
                    new ReplicaState(
                        id,
                        leadership.isr().contains(id),
                        Optional.ofNullable(logs.get(id)).map(AskLogs.Log::endOffset).orElse(null)))
            .toList());
  }
}
