package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.PartitionStateZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.Partition;
import dev.odradek.server.broker.simulation.EventScheduler.Incarnation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The simulated cluster: its hosts, the store, and the network between them. */
final class SimulatedCluster {
  static final String TOPIC = "orders";
  static final int PARTITIONS = 2;
  static final int REPLICAS = 3;
  private static final int RECOVERY_MS = 30_000;
  private static final Path JOURNAL = Path.of("/metadata/journal");

  final EventScheduler scheduler;
  LocalMetadataTree tree;
  final List<SimulatedHost> hosts = new ArrayList<>();
  final int minIsr;
  private final boolean hasFollowerReads;
  boolean areFaultsOn;

  /** The pairs of broker ids that cannot reach each other. A pair may be listed more than once. */
  final List<Set<Integer>> blockedPairs = new ArrayList<>();

  private final MemoryDisk storeDisk = new MemoryDisk();
  private MetadataStore observer;
  private final Set<String> changedPaths = new LinkedHashSet<>();
  private ClusterSnapshot storedMetadata;

  SimulatedCluster(EventScheduler scheduler) throws IOException {
    this.scheduler = scheduler;
    tree = new LocalMetadataTree(storeDisk, JOURNAL.getParent());
    observer = tree.newSession();
    storedMetadata = ClusterSnapshot.empty(ClusterZNodes.createCluster(observer, "simulated"));
    observer.watch(changedPaths::add);
    minIsr = scheduler.oneIn(3) ? 1 : 2;
    hasFollowerReads = scheduler.oneIn(2);
    for (int id = 1, count = 3 + scheduler.random.nextInt(2); id <= count; id++) {
      hosts.add(new SimulatedHost(id, this));
    }
  }

  /**
   * Returns a broker's config. Its timeouts are far below the defaults, so that more happens in a
   * run, and its port is its id.
   */
  Map<String, String> configOf(int id) {
    return Map.ofEntries(
        Map.entry("node.id", String.valueOf(id)),
        Map.entry("listeners", "PLAINTEXT://host:" + id),
        Map.entry("log.dirs", "/data"),
        Map.entry("broker.rack", "rack-" + id),
        Map.entry(
            "replica.selector.class",
            hasFollowerReads ? "org.apache.kafka.common.replica.RackAwareReplicaSelector" : ""),
        Map.entry("min.insync.replicas", String.valueOf(minIsr)),
        Map.entry("replica.lag.time.max.ms", "400"),
        Map.entry("replica.fetch.wait.max.ms", "100"),
        Map.entry("replica.fetch.max.bytes", "400"),
        Map.entry("replica.socket.timeout.ms", "1000"),
        Map.entry("leader.imbalance.check.interval.seconds", "3"),
        Map.entry("offsets.topic.num.partitions", "1"),
        Map.entry("offsets.commit.timeout.ms", "500"),
        Map.entry("transaction.state.log.num.partitions", "1"),
        Map.entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1"),
        Map.entry("group.consumer.session.timeout.ms", "1000000"),
        Map.entry("group.share.session.timeout.ms", "2000"),
        Map.entry("group.share.min.session.timeout.ms", "2000"),
        Map.entry("group.share.heartbeat.interval.ms", "500"),
        Map.entry("group.share.min.heartbeat.interval.ms", "500"),
        Map.entry("group.share.min.record.lock.duration.ms", "1"),
        Map.entry(
            "group.streams.session.timeout.ms",
            String.valueOf(StreamsGroupWorkload.SESSION_TIMEOUT_MS)),
        Map.entry("group.streams.min.session.timeout.ms", "1000"),
        Map.entry("group.streams.heartbeat.interval.ms", "300"),
        Map.entry("group.streams.min.heartbeat.interval.ms", "300"),
        Map.entry("group.streams.num.standby.replicas", "1"),
        Map.entry("share.coordinator.write.timeout.ms", "400"),
        // A share partition's place depends on its topic's id, which the seed does not decide.
        Map.entry("share.coordinator.state.topic.num.partitions", "1"),
        Map.entry("log.cleaner.backoff.ms", "1500"),
        Map.entry("log.roll.ms", "1500"),
        Map.entry("log.index.interval.bytes", "200"),
        Map.entry("log.retention.check.interval.ms", "1000"));
  }

  /** Starts every broker, and creates {@link #TOPIC}. */
  void start() {
    hosts.forEach(SimulatedHost::start);
    await("the start", () -> hosts.stream().allMatch(SimulatedHost::isServing));
    create(TOPIC);
  }

  void create(String name, CreateTopicsRequest.CreatableTopicConfig... configs) {
    var topic =
        new CreateTopicsRequest.CreatableTopic()
            .name(name)
            .configs(List.of(configs))
            .numPartitions(PARTITIONS)
            .replicationFactor((short) REPLICAS);
    request(
        1,
        ApiKey.CREATE_TOPICS,
        new CreateTopicsRequest().topics(List.of(topic)),
        Message.class,
        response -> {});
    await(name, () -> areAllReplicasCreated(name));
  }

  void createInternal(String name) {
    var request =
        new MetadataRequest()
            .topics(List.of(new MetadataRequest.MetadataRequestTopic().name(name)));
    request(1, ApiKey.METADATA, request, Message.class, response -> {});
    await(name, () -> areAllReplicasCreated(name));
  }

  /** Runs the simulation until the condition holds, and fails if that takes too long. */
  void await(Object what, BooleanSupplier condition) {
    for (long untilMs = scheduler.nowMs() + RECOVERY_MS;
        !condition.getAsBoolean();
        scheduler.runFor(50)) {
      if (scheduler.nowMs() > untilMs) {
        throw new AssertionError(
            "No end to the wait for %s, with controller %d of %s and %s"
                .formatted(
                    what,
                    storedMetadata().controllerId(),
                    storedMetadata().brokers().keySet(),
                    partitions()));
      }
    }
  }

  byte[] copyMetadata() throws IOException {
    return storeDisk.readAll(JOURNAL);
  }

  /** Replaces the metadata with a backup. Call it while no broker runs. */
  void restoreMetadata(byte[] copy) throws IOException {
    scheduler.note("the metadata is restored");
    var disk = new MemoryDisk();
    disk.createDirectory(JOURNAL.getParent());
    disk.replace(JOURNAL, copy);
    tree = new LocalMetadataTree(disk, JOURNAL.getParent());
    observer.close();
    observer = tree.newSession();
    observer.watch(changedPaths::add);
    changedPaths.clear();
    storedMetadata = new SnapshotReader(observer).readAll(ClusterSnapshot.empty("simulated"));
  }

  SimulatedHost host(int id) {
    return hosts.get(id - 1);
  }

  SimulatedConnection connect(Incarnation client, int brokerId) {
    return new SimulatedConnection(
        scheduler,
        client,
        host(brokerId),
        () -> !blockedPairs.isEmpty() && blockedPairs.contains(Set.of(client.brokerId, brokerId)));
  }

  /** Sends one request from outside the cluster. The response is null if none arrives. */
  <R> void request(
      int brokerId, ApiKey key, Message request, Class<R> type, Consumer<R> onResponse) {
    SimulatedConnection connection = connect(scheduler.world, brokerId);
    Clock.Timer timeout = scheduler.world.schedule(1000, connection::close);
    connection
        .send(key, request, type::cast)
        .whenComplete(
            (response, failure) -> {
              timeout.cancel();
              scheduler.world.schedule(0, () -> onResponse.accept(response));
            });
  }

  void later(int maxMs, Runnable task) {
    scheduler.world.schedule(scheduler.random.nextInt(maxMs), task);
  }

  /**
   * Returns a broker that believes that it leads the partition, rightly or not, or any broker if
   * none does.
   */
  int anyLeaderOf(TopicPartition name) {
    List<SimulatedHost> claimants =
        hosts.stream()
            .filter(
                host ->
                    host.replicaOf(name) != null
                        && host.replicaOf(name).checkLeader(Partition.ANY_EPOCH) == NONE)
            .toList();
    return scheduler.anyOf(claimants.isEmpty() ? hosts : claimants).id;
  }

  /** Returns a broker for a consumer: as often any broker as one that believes that it leads. */
  int anyReaderOf(TopicPartition name) {
    return scheduler.oneIn(2) ? scheduler.anyOf(hosts).id : anyLeaderOf(name);
  }

  Stream<Partition> replicasOf(TopicPartition name) {
    return hosts.stream().map(host -> host.replicaOf(name)).filter(Objects::nonNull);
  }

  /** Returns what the store holds at this moment. */
  ClusterSnapshot storedMetadata() {
    if (!changedPaths.isEmpty()) {
      ClusterSnapshot before = storedMetadata;
      storedMetadata = new SnapshotReader(observer).reread(storedMetadata, changedPaths);
      changedPaths.clear();
      partitions().stream()
          .filter(each -> !each.equals(before.partition(TOPIC, each.index())))
          .forEach(each -> scheduler.note("by " + scheduler.running().brokerId + ": " + each));
    }
    return storedMetadata;
  }

  void writePartitionState(Topic topic, PartitionRegistration partition, LeaderAndIsr next) {
    observer.write(PartitionStateZNodes.update(topic, partition, next, 0));
  }

  /**
   * Gives a partition a new leader, while the old one is cut off from the store and does not hear
   * of it.
   */
  void depose(String name, int index) {
    Topic topic = storedMetadata().topic(name);
    LeaderAndIsr from = topic.partition(index).leaderAndIsr();
    host(from.leader()).store().disconnectFor(10_000);
    List<Integer> others = from.isr().stream().filter(id -> id != from.leader()).toList();
    writePartitionState(
        topic,
        topic.partition(index),
        new LeaderAndIsr(
            others.get(0), from.leaderEpoch() + 1, others, from.elr(), from.lastKnownElr()));
    scheduler.runFor(200);
  }

  /**
   * Returns true once every replica has its directory. Until then, a crash of the last in-sync
   * replica looks like the loss of its log.
   */
  boolean areAllReplicasCreated(String topicName) {
    Topic topic = storedMetadata().topic(topicName);
    return topic != null
        && topic.partitions().stream()
            .allMatch(
                each ->
                    replicasOf(new TopicPartition(topicName, each.index())).count()
                        == each.replicas().size());
  }

  List<PartitionRegistration> partitions() {
    Topic topic = storedMetadata().topic(TOPIC);
    return topic == null ? List.of() : topic.partitions();
  }
}
