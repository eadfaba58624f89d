package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.platform.Clock;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.BrokerHealthQuery;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's overview: its brokers, and everything that is unhealthy. */
public record ClusterView(
    int brokerId,
    ConsoleAuthorizer authorizer,
    MetadataReader metadata,
    QueryClient queries,
    Clock clock,
    HttpPrincipal principal) {
  private static final int MAX_ISSUES = 50;

  /**
   * The counts of topics and partitions leave out the internal topics. {@code ailments} covers them
   * too.
   */
  @SchemaName("Overview")
  public record Overview(
      String clusterId,
      String user,
      int askedBroker,
      @Nullable Integer controller,
      long timestamp,
      int topics,
      int partitions,
      int underReplicated,
      int offline,
      List<BrokerState> brokers,
      List<HealthIssue> ailments) {}

  /**
   * {@code vitals} is present if the broker responded and the principal may describe the cluster.
   */
  @SchemaName("BrokerState")
  public record BrokerState(
      int id,
      Status status,
      List<String> addresses,
      @Nullable String rack,
      int replicas,
      int leaders,
      BrokerHealthQuery.@Nullable BrokerHealth vitals) {}

  public enum Status {
    UP,
    STOPPING,
    SILENT,
    DOWN
  }

  @SchemaName("Ailment")
  public record HealthIssue(String message, @Nullable String topic) {}

  public Overview overview() {
    ClusterSnapshot cluster = metadata.latest();
    Permissions permissions = authorizer.permissionsOf(principal);
    List<Topic> topics =
        cluster.topics().values().stream()
            .filter(topic -> permissions.permits(DESCRIBE, TOPIC, topic.name()))
            .sorted(comparing(Topic::name))
            .toList();
    List<PartitionRegistration> partitions =
        topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    List<BrokerState> brokers =
        brokers(
            cluster, partitions, permissions.permits(DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME));
    Stream<HealthIssue> metadataErrors =
        cluster.metadataErrors().entrySet().stream()
            .filter(error -> permissions.permits(DESCRIBE, TOPIC, error.getKey()))
            .map(
                error ->
                    new HealthIssue(
                        "Topic %s is offline, because %s."
                            .formatted(error.getKey(), error.getValue().reason()),
                        null));
    List<Topic> userTopics =
        topics.stream().filter(topic -> !Topic.isInternal(topic.name())).toList();
    List<PartitionRegistration> userPartitions =
        userTopics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    return new Overview(
        cluster.clusterId(),
        principal.user(),
        brokerId,
        cluster.controllerId() == ClusterSnapshot.NO_CONTROLLER ? null : cluster.controllerId(),
        clock.wallMs(),
        userTopics.size(),
        userPartitions.size(),
        (int) userPartitions.stream().filter(PartitionRegistration::isUnderReplicated).count(),
        (int) userPartitions.stream().filter(each -> !each.leaderAndIsr().hasLeader()).count(),
        brokers,
        Stream.of(
                brokers.stream().flatMap(ClusterView::brokerIssues),
                metadataErrors,
                offlinePartitionIssues(topics),
                topics.stream().flatMap(ClusterView::underReplicationIssues))
            .flatMap(ailments -> ailments)
            .limit(MAX_ISSUES)
            .toList());
  }

  private List<BrokerState> brokers(
      ClusterSnapshot cluster, List<PartitionRegistration> partitions, boolean includesHealth) {
    Map<Integer, BrokerHealthQuery.BrokerHealth> health =
        includesHealth ? queries.broadcast(principal, new BrokerHealthQuery()) : Map.of();
    Map<Integer, Integer> replicas = new TreeMap<>();
    Map<Integer, Integer> leaders = new HashMap<>();
    cluster.brokers().keySet().forEach(id -> replicas.put(id, 0));
    for (PartitionRegistration partition : partitions) {
      partition.replicas().forEach(id -> replicas.merge(id, 1, Integer::sum));
      leaders.merge(partition.leaderAndIsr().leader(), 1, Integer::sum);
    }
    List<BrokerState> brokers = new ArrayList<>();
    replicas.forEach(
        (id, count) -> {
          BrokerRegistration registration = cluster.brokers().get(id);
          Status status =
              registration == null
                  ? Status.DOWN
                  : registration.isShuttingDown()
                      ? Status.STOPPING
                      : includesHealth && !health.containsKey(id) ? Status.SILENT : Status.UP;
          brokers.add(
              new BrokerState(
                  id,
                  status,
                  registration == null
                      ? List.of()
                      : registration.endpoints().stream().map(Endpoint::toString).toList(),
                  registration == null ? null : registration.rack(),
                  count,
                  leaders.getOrDefault(id, 0),
                  health.get(id)));
        });
    return brokers;
  }

  private static Stream<HealthIssue> brokerIssues(BrokerState broker) {
    BrokerHealthQuery.BrokerHealth health = broker.vitals;
    Stream<String> messages =
        switch (broker.status) {
          case DOWN -> Stream.of(" is down. Start it, or move its replicas to other brokers.");
          case SILENT ->
              Stream.of(" does not answer. Check its log, and the network between the brokers.");
          case UP, STOPPING ->
              health == null
                  ? Stream.empty()
                  : health.troubles().stream().map(trouble -> ": " + trouble + ".");
        };
    return messages.map(message -> new HealthIssue("Broker " + broker.id + message, null));
  }

  /**
   * Returns one issue for each cause, because one lost broker may take a thousand topics offline.
   */
  private static Stream<HealthIssue> offlinePartitionIssues(List<Topic> topics) {
    Map<String, List<String>> topicsByCause = new LinkedHashMap<>();
    for (Topic topic : topics) {
      topic.partitions().stream()
          .filter(each -> !each.leaderAndIsr().hasLeader())
          .forEach(
              each ->
                  topicsByCause
                      .computeIfAbsent(
                          each.leaderAndIsr().offlineReason(), cause -> new ArrayList<>())
                      .add(topic.name()));
    }
    return topicsByCause.entrySet().stream()
        .map(
            each -> {
              List<String> names = each.getValue();
              String others = names.stream().distinct().count() > 1 ? " and other topics" : "";
              return new HealthIssue(
                  "There is no leader in %s of %s%s, because %s"
                      .formatted(partitions(names.size()), names.get(0), others, each.getKey()),
                  names.get(0));
            });
  }

  private static Stream<HealthIssue> underReplicationIssues(Topic topic) {
    long count =
        topic.partitions().stream().filter(PartitionRegistration::isUnderReplicated).count();
    return count == 0
        ? Stream.empty()
        : Stream.of(
            new HealthIssue(
                "A replica is out of sync in %s of %s.".formatted(partitions(count), topic.name()),
                topic.name()));
  }

  private static String partitions(long count) {
    return count + (count == 1 ? " partition" : " partitions");
  }
}
