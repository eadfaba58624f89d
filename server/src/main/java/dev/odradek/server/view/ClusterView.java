package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.server.access.Rights;
import dev.odradek.server.desk.AskVitals;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.json.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The brokers, and all that is unhealthy. */
public record ClusterView(Desk desk, Guest guest) {
  private static final int MAX_AILMENTS = 50;

  /** The counts leave out the internal topics, and the ailments do not. */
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
      List<Ailment> ailments) {}

  /** It has vitals if it answers, and the guest may describe the cluster. */
  @SchemaName("BrokerState")
  public record BrokerState(
      int id,
      Status status,
      List<String> addresses,
      @Nullable String rack,
      int replicas,
      int leaders,
      AskVitals.@Nullable Vitals vitals) {}

  public enum Status {
    UP,
    STOPPING,
    SILENT,
    DOWN
  }

  @SchemaName("Ailment")
  public record Ailment(String message, @Nullable String topic) {}

  public Overview overview() {
    ClusterSnapshot cluster = desk.latest();
    Rights rights = desk.rightsOf(guest);
    List<Topic> topics =
        cluster.topics().values().stream()
            .filter(topic -> rights.include(DESCRIBE, TOPIC, topic.name()))
            .sorted(comparing(Topic::name))
            .toList();
    List<Placement> partitions =
        topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    List<BrokerState> brokers =
        brokers(cluster, partitions, rights.include(DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME));
    Stream<Ailment> flaws =
        cluster.flaws().entrySet().stream()
            .filter(flaw -> rights.include(DESCRIBE, TOPIC, flaw.getKey()))
            .map(
                flaw ->
                    new Ailment(
                        "Topic %s is offline, because %s."
                            .formatted(flaw.getKey(), flaw.getValue().reason()),
                        null));
    List<Topic> ordinary =
        topics.stream().filter(topic -> !Topic.isInternal(topic.name())).toList();
    List<Placement> counted =
        ordinary.stream().flatMap(topic -> topic.partitions().stream()).toList();
    return new Overview(
        cluster.clusterId(),
        guest.user(),
        desk.brokerId(),
        cluster.controllerId() == ClusterSnapshot.NO_CONTROLLER ? null : cluster.controllerId(),
        desk.clock().wallMs(),
        ordinary.size(),
        counted.size(),
        (int) counted.stream().filter(Placement::isUnderReplicated).count(),
        (int) counted.stream().filter(each -> !each.leadership().hasLeader()).count(),
        brokers,
        Stream.of(
                brokers.stream().flatMap(ClusterView::ailmentsOf),
                flaws,
                offline(topics),
                topics.stream().flatMap(ClusterView::thin))
            .flatMap(ailments -> ailments)
            .limit(MAX_AILMENTS)
            .toList());
  }

  private List<BrokerState> brokers(
      ClusterSnapshot cluster, List<Placement> partitions, boolean showsVitals) {
    Map<Integer, AskVitals.Vitals> vitals =
        showsVitals ? desk.askAll(guest, new AskVitals()) : Map.of();
    Map<Integer, Integer> replicas = new TreeMap<>();
    Map<Integer, Integer> leaders = new HashMap<>();
    cluster.brokers().keySet().forEach(id -> replicas.put(id, 0));
    for (Placement partition : partitions) {
      partition.replicas().forEach(id -> replicas.merge(id, 1, Integer::sum));
      leaders.merge(partition.leadership().leader(), 1, Integer::sum);
    }
    List<BrokerState> brokers = new ArrayList<>();
    replicas.forEach(
        (id, count) -> {
          Registration live = cluster.brokers().get(id);
          Status status =
              live == null
                  ? Status.DOWN
                  : live.isStopping()
                      ? Status.STOPPING
                      : showsVitals && !vitals.containsKey(id) ? Status.SILENT : Status.UP;
          brokers.add(
              new BrokerState(
                  id,
                  status,
                  live == null
                      ? List.of()
                      : live.endpoints().stream().map(Endpoint::toString).toList(),
                  live == null ? null : live.rack(),
                  count,
                  leaders.getOrDefault(id, 0),
                  vitals.get(id)));
        });
    return brokers;
  }

  private static Stream<Ailment> ailmentsOf(BrokerState broker) {
    AskVitals.Vitals vitals = broker.vitals;
    Stream<String> messages =
        switch (broker.status) {
          case DOWN -> Stream.of(" is down. Start it, or move its replicas to other brokers.");
          case SILENT ->
              Stream.of(" does not answer. Check its log, and the network between the brokers.");
          case UP, STOPPING ->
              vitals == null
                  ? Stream.empty()
                  : vitals.troubles().stream().map(trouble -> ": " + trouble + ".");
        };
    return messages.map(message -> new Ailment("Broker " + broker.id + message, null));
  }

  /** One for each cause, as a lost broker may take a thousand topics with it. */
  private static Stream<Ailment> offline(List<Topic> topics) {
    Map<String, List<String>> topicOfEachByCause = new LinkedHashMap<>();
    for (Topic topic : topics) {
      topic.partitions().stream()
          .filter(each -> !each.leadership().hasLeader())
          .forEach(
              each ->
                  topicOfEachByCause
                      .computeIfAbsent(
                          each.leadership().whyLeaderless(), cause -> new ArrayList<>())
                      .add(topic.name()));
    }
    return topicOfEachByCause.entrySet().stream()
        .map(
            each -> {
              List<String> names = each.getValue();
              String others = names.stream().distinct().count() > 1 ? " and other topics" : "";
              return new Ailment(
                  "There is no leader in %s of %s%s, because %s"
                      .formatted(partitions(names.size()), names.get(0), others, each.getKey()),
                  names.get(0));
            });
  }

  private static Stream<Ailment> thin(Topic topic) {
    long count = topic.partitions().stream().filter(Placement::isUnderReplicated).count();
    return count == 0
        ? Stream.empty()
        : Stream.of(
            new Ailment(
                "A replica is out of sync in %s of %s.".formatted(partitions(count), topic.name()),
                topic.name()));
  }

  private static String partitions(long count) {
    return count + (count == 1 ? " partition" : " partitions");
  }
}
