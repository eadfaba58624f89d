package dev.odradek.coordinator;

import static java.util.stream.Collectors.toMap;

import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.ConsumerSettings;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A group coordinator on broker 1, which leads an offsets topic of one partition. */
abstract class GroupFixture {
  static final Topic ORDERS = topic("orders", new Uuid(1, 1), 1, 1, 0);
  static final TopicPartition PARTITION = new TopicPartition("orders", 0);

  final ManualClock clock = new ManualClock();
  final MemoryLog log = new MemoryLog();
  final Queue<Runnable> loads = new ArrayDeque<>();
  final Queue<CompletableFuture<Void>> catchUps = new ArrayDeque<>();
  Executor background = loads::add;
  final GroupCoordinator groups =
      new GroupCoordinator(
          new Premises(
              1,
              4 << 20,
              (name, epoch) -> log,
              clock,
              task -> background.execute(task),
              this::catchUp),
          new GroupSettings(
              0,
              60_000,
              0,
              10,
              60_000,
              new ConsumerSettings(45_000, 5000, 10, List.of("uniform"), true, true)),
          Runnable::run);

  /** The topics that the broker knows of, besides that of the offsets. */
  List<Topic> known = List.of(ORDERS);

  Uuid offsetsId = new Uuid(2, 2);

  static Topic topic(String name, Uuid id, int partitions, int leader, int epoch) {
    var leadership = new Leadership(leader, epoch, List.of(leader), List.of(), Map.of());
    return new Topic(
        name,
        id,
        IntStream.range(0, partitions)
            .mapToObj(index -> new Placement(index, List.of(1, 2), leadership, 0))
            .toList(),
        Map.of(),
        0);
  }

  static ClusterSnapshot snapshot(List<Topic> topics) {
    return new ClusterSnapshot(
        "",
        1,
        new TreeMap<>(),
        topics.stream().collect(toMap(Topic::name, topic -> topic)),
        topics.stream().collect(toMap(Topic::id, topic -> topic)),
        Map.of(),
        Map.of(),
        Map.of(),
        Access.EMPTY);
  }

  private CompletableFuture<Void> catchUp() {
    var caughtUp = new CompletableFuture<Void>();
    catchUps.add(caughtUp);
    return caughtUp;
  }

  void elect(int leader, int epoch) {
    List<Topic> topics = new ArrayList<>(known);
    topics.add(topic(Topic.CONSUMER_OFFSETS, offsetsId, 1, leader, epoch));
    groups.onChange(snapshot(topics));
  }

  @BeforeEach
  void lead() {
    elect(1, 0);
    loads.remove().run();
  }

  CompletableFuture<ErrorCode> commit(long offset) {
    var commits = Map.of(PARTITION, new OffsetCommitValue().offset(offset).topicId(ORDERS.id()));
    return groups.submit(
        "g",
        error -> error,
        (group, reply, step) ->
            step.answer(reply, group.commit(new Claim("", null, -1), commits, step)));
  }

  /** The offset, or the error. */
  CompletableFuture<Object> committed() {
    return groups.submit(
        "g",
        error -> error,
        (group, reply, step) ->
            step.answer(
                reply,
                group
                    .offsets()
                    .all()
                    .getOrDefault(PARTITION, new OffsetCommitValue().offset(-1))
                    .offset()));
  }

  CompletableFuture<JoinGroupResponse> join(String clientId) {
    var request =
        new JoinGroupRequest()
            .sessionTimeoutMs(10_000)
            .rebalanceTimeoutMs(10_000)
            .protocolType("t")
            .protocols(List.of(new JoinGroupRequestProtocol().name("p")));
    return groups.submit(
        "g",
        error -> new JoinGroupResponse().errorCode(error),
        (group, reply, step) ->
            group.protocols().join(request, new Joiner(clientId, "/h", 3, "id"), reply, step));
  }

  CompletableFuture<SyncGroupResponse> sync(JoinGroupResponse joined) {
    var request =
        new SyncGroupRequest().memberId(joined.memberId()).generationId(joined.generationId());
    return groups.submit(
        "g",
        error -> new SyncGroupResponse().errorCode(error),
        (group, reply, step) -> group.members().sync(request, reply, step));
  }
}
