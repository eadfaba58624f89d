package dev.odradek.coordinator;

import static java.util.stream.Collectors.toMap;

import dev.odradek.coordinator.membership.ConsumerGroupConfig;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.ShareMembershipConfig;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.SecuritySnapshot;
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
abstract class GroupCoordinatorFixture {
  static final Topic ORDERS = topic("orders", new Uuid(1, 1), 1, 1, 0);
  static final TopicPartition PARTITION = new TopicPartition("orders", 0);

  final ManualClock clock = new ManualClock();
  final InMemoryCoordinatorLog log = new InMemoryCoordinatorLog();
  final Queue<Runnable> loads = new ArrayDeque<>();
  final Queue<CompletableFuture<Void>> catchUps = new ArrayDeque<>();
  Executor background = loads::add;
  final GroupCoordinator groups =
      new GroupCoordinator(
          new CoordinatorContext(
              1,
              4 << 20,
              (name, epoch) -> log,
              clock,
              task -> background.execute(task),
              this::catchUp),
          new GroupCoordinatorConfig(
              0,
              60_000,
              0,
              10,
              60_000,
              new ConsumerGroupConfig(45_000, 5000, 10, List.of("uniform"), true, true),
              () -> new ShareMembershipConfig(45_000, 5000, 3),
              () -> new StreamsGroupConfig(45_000, 5000, 10, 0, 0, 60_000, 10_000, List.of())),
          Runnable::run);

  /** The topics in the broker's snapshot, besides the offsets topic. */
  List<Topic> knownTopics = List.of(ORDERS);

  Uuid offsetsTopicId = new Uuid(2, 2);

  static Topic topic(String name, Uuid id, int partitions, int leader, int epoch) {
    var leaderAndIsr = new LeaderAndIsr(leader, epoch, List.of(leader), List.of(), Map.of());
    return new Topic(
        name,
        id,
        IntStream.range(0, partitions)
            .mapToObj(index -> new PartitionRegistration(index, List.of(1, 2), leaderAndIsr, 0))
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
        SecuritySnapshot.EMPTY,
        FeatureLevels.NONE);
  }

  private CompletableFuture<Void> catchUp() {
    var caughtUp = new CompletableFuture<Void>();
    catchUps.add(caughtUp);
    return caughtUp;
  }

  void elect(int leader, int epoch) {
    List<Topic> topics = new ArrayList<>(knownTopics);
    topics.add(topic(Topic.CONSUMER_OFFSETS, offsetsTopicId, 1, leader, epoch));
    groups.onChange(snapshot(topics));
  }

  @BeforeEach
  void becomeLeader() {
    elect(1, 0);
    loads.remove().run();
  }

  CompletableFuture<ErrorCode> commit(long offset) {
    var commits = Map.of(PARTITION, new OffsetCommitValue().offset(offset).topicId(ORDERS.id()));
    return groups.submit(
        "g",
        error -> error,
        (group, pending, operation) ->
            operation.respond(
                pending,
                group.commitOffsets(new MemberIdAndEpoch("", null, -1), commits, operation)));
  }

  /** Returns the committed offset, or the error. */
  CompletableFuture<Object> fetchOffset() {
    return groups.submit(
        "g",
        error -> error,
        (group, pending, operation) ->
            operation.respond(
                pending,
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
        (group, pending, operation) ->
            group
                .protocols()
                .join(request, new JoinContext(clientId, "/h", 3, "id"), pending, operation));
  }

  CompletableFuture<SyncGroupResponse> sync(JoinGroupResponse joined) {
    var request =
        new SyncGroupRequest().memberId(joined.memberId()).generationId(joined.generationId());
    return groups.submit(
        "g",
        error -> new SyncGroupResponse().errorCode(error),
        (group, pending, operation) -> group.members().sync(request, pending, operation));
  }
}
