package dev.odradek.server.simulation;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.Partition;
import dev.odradek.server.simulation.Timeline.Life;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The simulated cluster: its hosts, the store, and the network between them. */
final class Site {
  static final String TOPIC = "orders";
  static final int PARTITIONS = 2;
  static final int REPLICAS = 3;
  private static final Path JOURNAL = Path.of("/metadata/journal");

  final Timeline timeline;
  LocalTree tree;
  final List<Host> hosts = new ArrayList<>();
  final int minIsr;
  boolean areFaultsOn;

  /** Each is a pair of broker ids, and may be in it more than once. */
  final List<Set<Integer>> cutLinks = new ArrayList<>();

  private final MemoryDisk storeDisk = new MemoryDisk();
  private MetadataStore observer;
  private final Set<String> changedPaths = new LinkedHashSet<>();
  private ClusterSnapshot truth;

  Site(Timeline timeline) throws IOException {
    this.timeline = timeline;
    tree = new LocalTree(storeDisk, JOURNAL.getParent());
    observer = tree.newSession();
    truth = ClusterSnapshot.empty(TreeRoot.found(observer, "simulated"));
    observer.watch(changedPaths::add);
    minIsr = timeline.oneIn(3) ? 1 : 2;
    for (int id = 1, count = 3 + timeline.random.nextInt(2); id <= count; id++) {
      hosts.add(new Host(id, this));
    }
  }

  /**
   * Times are a tenth of the defaults, so that more happens in a run. A broker's port is its id.
   */
  Map<String, String> settingsOf(int id) {
    return Map.ofEntries(
        Map.entry("node.id", String.valueOf(id)),
        Map.entry("listeners", "PLAINTEXT://host:" + id),
        Map.entry("log.dirs", "/data"),
        Map.entry("min.insync.replicas", String.valueOf(minIsr)),
        Map.entry("replica.lag.time.max.ms", "400"),
        Map.entry("replica.fetch.wait.max.ms", "100"),
        Map.entry("replica.fetch.max.bytes", "400"),
        Map.entry("replica.socket.timeout.ms", "1000"),
        Map.entry("leader.imbalance.check.interval.seconds", "3"),
        Map.entry("offsets.topic.num.partitions", "1"),
        Map.entry("offsets.commit.timeout.ms", "500"),
        Map.entry("transaction.state.log.num.partitions", "1"),
        Map.entry("group.consumer.session.timeout.ms", "1000000"),
        Map.entry("log.cleaner.backoff.ms", "1500"),
        Map.entry("log.roll.ms", "1500"),
        Map.entry("log.index.interval.bytes", "200"),
        Map.entry("log.retention.check.interval.ms", "1000"));
  }

  byte[] copyMetadata() throws IOException {
    return storeDisk.readAll(JOURNAL);
  }

  /** Call it while no broker runs. */
  void restoreMetadata(byte[] copy) throws IOException {
    timeline.note("the metadata is restored");
    var disk = new MemoryDisk();
    disk.createFolder(JOURNAL.getParent());
    disk.replace(JOURNAL, copy);
    tree = new LocalTree(disk, JOURNAL.getParent());
    observer.close();
    observer = tree.newSession();
    observer.watch(changedPaths::add);
    changedPaths.clear();
    truth = new SnapshotReader(observer).readAll(ClusterSnapshot.empty("simulated"));
  }

  Host host(int id) {
    return hosts.get(id - 1);
  }

  Connection connect(Life client, int brokerId) {
    return new Connection(
        timeline,
        client,
        host(brokerId),
        () -> !cutLinks.isEmpty() && cutLinks.contains(Set.of(client.brokerId, brokerId)));
  }

  /** One request from outside the cluster. Its answer is null if none comes. */
  <R> void call(int brokerId, ApiKey key, Message request, Class<R> type, Consumer<R> recipient) {
    Connection link = connect(timeline.world, brokerId);
    Clock.Timer patience = timeline.world.schedule(1000, link::close);
    link.call(key, request, type::cast)
        .whenComplete(
            (response, failure) -> {
              patience.cancel();
              timeline.world.schedule(0, () -> recipient.accept(response));
            });
  }

  void later(int maxMs, Runnable task) {
    timeline.world.schedule(timeline.random.nextInt(maxMs), task);
  }

  /** Any broker that takes itself for the leader, rightly or not. */
  int anyLeaderOf(TopicPartition name) {
    List<Host> claimants =
        hosts.stream()
            .filter(
                host ->
                    host.replicaOf(name) != null
                        && host.replicaOf(name).checkLeader(Partition.ANY_EPOCH) == NONE)
            .toList();
    return timeline.anyOf(claimants.isEmpty() ? hosts : claimants).id;
  }

  Stream<Partition> replicasOf(TopicPartition name) {
    return hosts.stream().map(host -> host.replicaOf(name)).filter(Objects::nonNull);
  }

  /** What the store holds at this moment. */
  ClusterSnapshot truth() {
    if (!changedPaths.isEmpty()) {
      ClusterSnapshot before = truth;
      truth = new SnapshotReader(observer).reread(truth, changedPaths);
      changedPaths.clear();
      partitions().stream()
          .filter(each -> !each.equals(before.partition(TOPIC, each.index())))
          .forEach(each -> timeline.note("by " + timeline.running().brokerId + ": " + each));
    }
    return truth;
  }

  void change(Topic topic, Placement partition, Leadership next) {
    observer.write(LeadershipNodes.change(topic, partition, next, 0));
  }

  /** Until then, a crash of the last in-sync replica looks like the loss of its folder. */
  boolean areAllFoldersMade(String topicName) {
    Topic topic = truth().topic(topicName);
    return topic != null
        && topic.partitions().stream()
            .allMatch(
                each ->
                    replicasOf(new TopicPartition(topicName, each.index())).count()
                        == each.replicas().size());
  }

  List<Placement> partitions() {
    Topic topic = truth().topic(TOPIC);
    return topic == null ? List.of() : topic.partitions();
  }
}
