package dev.odradek.coordinator;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.streams.StreamsHeartbeat;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Subtopology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskIds;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TopicInfo;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Topology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/**
 * One streams group, whose one subtopology reads "orders" and has the changelog "log". An active
 * task is written as its partition, and a standby with an "s" in front.
 */
abstract class StreamsGroupFixture extends GroupCoordinatorFixture {
  final Map<String, String> groupConfig = new HashMap<>();
  private int leaderEpoch;

  @BeforeEach
  void createTopics() {
    setPartitions(2, 2);
  }

  /** Sets the partition counts, where 0 means that the topic does not exist. */
  void setPartitions(int orders, int changelog) {
    knownTopics =
        Stream.of(
                topic("orders", ORDERS.id(), orders, 1, 0),
                topic("log", new Uuid(3, 3), changelog, 1, 0))
            .filter(topic -> !topic.partitions().isEmpty())
            .toList();
    publishMetadata();
  }

  void publishMetadata() {
    List<Topic> topics = new ArrayList<>(knownTopics);
    topics.add(topic(Topic.CONSUMER_OFFSETS, offsetsTopicId, 1, 1, leaderEpoch));
    ClusterSnapshot plain = snapshot(topics);
    groups.onChange(
        new ClusterSnapshot(
            "",
            1,
            plain.brokers(),
            plain.topics(),
            plain.topicsById(),
            Map.of(),
            Map.of(),
            Map.of(ConfigResource.group("g"), Map.copyOf(groupConfig)),
            plain.security(),
            plain.features()));
  }

  /** Compacts the log, and has a new coordinator load it. */
  void reload() {
    Map<ByteBuffer, CoordinatorRecord> latest = new LinkedHashMap<>();
    for (CoordinatorRecord record : log.stored) {
      latest.remove(ByteBuffer.wrap(record.key()));
      latest.put(ByteBuffer.wrap(record.key()), record);
    }
    log.stored.clear();
    latest.values().stream().filter(record -> record.value() != null).forEach(log.stored::add);
    leaderEpoch++;
    publishMetadata();
    loads.remove().run();
  }

  static StreamsGroupHeartbeatRequest request(String memberId, int epoch) {
    return new StreamsGroupHeartbeatRequest().groupId("g").memberId(memberId).memberEpoch(epoch);
  }

  static StreamsGroupHeartbeatRequest joinRequest(
      String memberId, String processId, int rebalanceTimeoutMs) {
    var only =
        new Subtopology()
            .subtopologyId("0")
            .sourceTopics(List.of("orders"))
            .stateChangelogTopics(List.of(new TopicInfo().name("log")));
    return owning(request(memberId, 0), List.of())
        .processId(processId)
        .rebalanceTimeoutMs(rebalanceTimeoutMs)
        .topology(new Topology().subtopologies(List.of(only)));
  }

  static StreamsGroupHeartbeatRequest owning(
      StreamsGroupHeartbeatRequest request, List<String> tasks) {
    return request
        .activeTasks(taskIds(tasks, false))
        .standbyTasks(taskIds(tasks, true))
        .warmupTasks(List.of());
  }

  private static List<TaskIds> taskIds(List<String> tasks, boolean areStandbys) {
    List<Integer> partitions =
        tasks.stream()
            .filter(task -> task.startsWith("s") == areStandbys)
            .map(StreamsGroupFixture::partitionOf)
            .toList();
    return partitions.isEmpty()
        ? List.of()
        : List.of(new TaskIds().subtopologyId("0").partitions(partitions));
  }

  static int partitionOf(String task) {
    return Integer.parseInt(task.replace("s", ""));
  }

  static List<String> tasksIn(StreamsGroupHeartbeatResponse response) {
    return Stream.concat(
            response.activeTasks().stream()
                .flatMap(ids -> ids.partitions().stream())
                .map(index -> "" + index),
            response.standbyTasks().stream()
                .flatMap(ids -> ids.partitions().stream())
                .map(index -> "s" + index))
        .toList();
  }

  StreamsGroupHeartbeatResponse send(StreamsGroupHeartbeatRequest request) {
    StreamsHeartbeat heartbeat =
        assertDoesNotThrow(() -> StreamsHeartbeat.of(request, 1, "client", "/host", missing -> {}));
    return groups
        .<StreamsGroupHeartbeatResponse>submit(
            request.groupId(),
            error -> new StreamsGroupHeartbeatResponse().errorCode(error),
            (group, pending, operation) ->
                group.protocols().heartbeat(heartbeat, pending, operation))
        .join();
  }

  String state() {
    return groups
        .peek("g", group -> group.members().asListedGroup().groupState())
        .join()
        .orElse("Dead");
  }
}
