package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.LogOffsetsQuery;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists topics, and describes their partitions and replicas. */
public record TopicView(
    ConsoleAuthorizer authorizer,
    MetadataReader metadata,
    QueryClient queries,
    HttpPrincipal principal) {
  public record Search(
      @Nullable String search,
      boolean internal,
      @Nullable Integer offset,
      @Nullable Integer limit) {}

  public record PartitionPage(String topic, @Nullable Integer offset, @Nullable Integer limit) {}

  @SchemaName("TopicList")
  public record TopicList(int total, List<TopicSummary> topics) {}

  /**
   * The sums are taken from the partitions' leaders, and are absent if one did not respond.
   *
   * @param offsets the distance from the log start offset to the high watermark. It exceeds the
   *     number of records after compaction or transactions.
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

  /**
   * Returns the topic. Throws {@link HttpApiException} if it does not exist, or the principal may
   * not describe it.
   */
  Topic find(String name) {
    authorizer.require(principal, DESCRIBE, TOPIC, name);
    Topic topic = metadata.latest().topic(name);
    if (topic == null) {
      throw new HttpApiException(
          UNKNOWN_TOPIC_OR_PARTITION,
          "There is no topic " + quote(name) + ". Create it, or check the name.");
    }
    return topic;
  }

  /** Returns the partition with that index, or all partitions if the index is null. */
  static List<PartitionRegistration> partitionsOf(Topic topic, @Nullable Integer index) {
    PartitionRegistration one = index == null ? null : topic.partition(index);
    if (index != null && one == null) {
      throw new HttpApiException(
          UNKNOWN_TOPIC_OR_PARTITION,
          "The topic %s has no partition %d. Choose from 0 to %d."
              .formatted(topic.name(), index, topic.partitions().size() - 1));
    }
    return one == null ? topic.partitions() : List.of(one);
  }

  static int leaderOf(Topic topic, PartitionRegistration partition) {
    if (!partition.leaderAndIsr().hasLeader()) {
      throw new HttpApiException(
          LEADER_NOT_AVAILABLE,
          "%s-%d is offline, because %s"
              .formatted(
                  topic.name(), partition.index(), partition.leaderAndIsr().offlineReason()));
    }
    return partition.leaderAndIsr().leader();
  }

  public TopicList list(Search input) {
    Permissions permissions = authorizer.permissionsOf(principal);
    Predicate<String> matchesSearch = Paging.containing(input.search);
    List<Topic> all =
        metadata.latest().topics().values().stream()
            .filter(
                topic ->
                    (input.internal || !Topic.isInternal(topic.name()))
                        && matchesSearch.test(topic.name()))
            .filter(topic -> permissions.permits(DESCRIBE, TOPIC, topic.name()))
            .sorted(comparing(Topic::name))
            .toList();
    List<Topic> page = Paging.of(input.offset, input.limit).slice(all);
    Map<TopicPartition, LogOffsetsQuery.ReplicaLog> logs =
        LeaderLogs.of(page.stream().map(Topic::name).toList(), queries, principal);
    return new TopicList(
        all.size(), page.stream().map(topic -> summarize(topic, logs::get)).toList());
  }

  private TopicSummary summarize(
      Topic topic, Function<TopicPartition, LogOffsetsQuery.@Nullable ReplicaLog> leaders) {
    List<LogOffsetsQuery.ReplicaLog> logs =
        topic.partitions().stream()
            .map(each -> leaders.apply(new TopicPartition(topic.name(), each.index())))
            .filter(Objects::nonNull)
            .toList();
    boolean areAllKnown = logs.size() == topic.partitions().size();
    // Kafka's DescribeLogDirs also shows sizes only to those who may describe the cluster.
    boolean showsSize =
        areAllKnown
            && authorizer
                .permissionsOf(principal)
                .permits(DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    return new TopicSummary(
        topic.name(),
        Topic.isInternal(topic.name()),
        topic.partitions().size(),
        topic.partitions().get(0).replicas().size(),
        (int) topic.partitions().stream().filter(PartitionRegistration::isUnderReplicated).count(),
        (int) topic.partitions().stream().filter(each -> !each.leaderAndIsr().hasLeader()).count(),
        areAllKnown
            ? logs.stream().mapToLong(log -> log.highWatermark() - log.startOffset()).sum()
            : null,
        showsSize ? logs.stream().mapToLong(LogOffsetsQuery.ReplicaLog::sizeBytes).sum() : null);
  }

  public TopicDetail describe(PartitionPage input) {
    Topic topic = find(input.topic);
    Map<Integer, Map<Integer, LogOffsetsQuery.ReplicaLog>> byPartition = new HashMap<>();
    queries
        .broadcast(principal, new LogOffsetsQuery(List.of(topic.name())))
        .forEach(
            (broker, result) ->
                result
                    .logs()
                    .forEach(
                        log ->
                            byPartition
                                .computeIfAbsent(log.partition(), index -> new HashMap<>())
                                .put(broker, log)));
    Function<TopicPartition, LogOffsetsQuery.@Nullable ReplicaLog> leaders =
        name ->
            byPartition
                .getOrDefault(name.partition(), Map.of())
                .get(topic.partitions().get(name.partition()).leaderAndIsr().leader());
    return new TopicDetail(
        topic.id().toString(),
        summarize(topic, leaders),
        Paging.of(input.offset, input.limit).slice(topic.partitions()).stream()
            .map(
                partition ->
                    describe(partition, byPartition.getOrDefault(partition.index(), Map.of())))
            .toList());
  }

  private static PartitionState describe(
      PartitionRegistration partition, Map<Integer, LogOffsetsQuery.ReplicaLog> logs) {
    LeaderAndIsr leaderAndIsr = partition.leaderAndIsr();
    LogOffsetsQuery.ReplicaLog leaders = logs.get(leaderAndIsr.leader());
    return new PartitionState(
        partition.index(),
        leaderAndIsr.hasLeader() ? leaderAndIsr.leader() : null,
        leaders == null ? null : leaders.startOffset(),
        leaders == null ? null : leaders.highWatermark(),
        partition.replicas().stream()
            .map(
                id ->
                    new ReplicaState(
                        id,
                        leaderAndIsr.isr().contains(id),
                        Optional.ofNullable(logs.get(id))
                            .map(LogOffsetsQuery.ReplicaLog::endOffset)
                            .orElse(null)))
            .toList());
  }
}
