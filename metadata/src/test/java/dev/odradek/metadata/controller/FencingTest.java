package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that a late write for an earlier broker epoch or controller epoch changes nothing. Each
 * test decides who sees which snapshot.
 */
class FencingTest {
  private final ManualClock clock = new ManualClock();
  private final List<String> idTakenReasons = new ArrayList<>();
  private LocalMetadataTree tree;
  private MetadataStore store;
  private String clusterId;

  private static final class NoLogs implements BrokerLifecycle.LocalLogs {
    @Override
    public OptionalLong cleanShutdownEpoch() {
      return OptionalLong.empty();
    }

    @Override
    public LogEnd logEndOf(TopicPartition partition, Uuid topicId) {
      return LogEnd.EMPTY;
    }

    @Override
    public void onRegistered(Set<Uuid> topicIds) {}
  }

  @BeforeEach
  void createCluster(@TempDir Path directory) throws IOException {
    tree = new LocalMetadataTree(new LocalDisk(), directory);
    store = tree.newSession();
    clusterId = ClusterZNodes.createCluster(store, "cluster");
    store.write(
        TopicZNodes.create(
            store,
            new Topic(
                "orders",
                Uuid.random(),
                List.of(new PartitionRegistration(0, List.of(1, 2), LeaderAndIsr.UNINITIALIZED, 0)),
                Map.of(),
                0)));
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  private BrokerLifecycle join(int id, int directoryId) {
    var self =
        new BrokerRegistration(
            id,
            List.of(new Endpoint("PLAINTEXT", "host", id)),
            Map.of(),
            null,
            new Uuid(1, directoryId),
            -1,
            false);
    var lifecycle =
        new BrokerLifecycle(tree.newSession(), self, new NoLogs(), clock, idTakenReasons::add);
    lifecycle.join(clusterId, false);
    return lifecycle;
  }

  private ClusterSnapshot snapshot() {
    return new SnapshotReader(store).readAll(ClusterSnapshot.empty(clusterId));
  }

  private LeaderAndIsr leaderAndIsr() {
    return snapshot().partition("orders", 0).leaderAndIsr();
  }

  private Controller elect(int id) {
    var defaults = new TopicConfig(BrokerConfigLayers.atStart(Map.of()));
    var controller =
        new Controller(
            id, tree.newSession(), new ControllerConfig(() -> defaults, true, topic -> 0), clock);
    controller.onChange(snapshot());
    assertThat(snapshot().controllerId()).isEqualTo(id);
    return controller;
  }

  @Test
  void aRestartThatLeavesTheSameIdsIsStillAFailureAndALateFenceMissesIt() {
    int earlierEpoch = join(1, 1).epoch();
    join(2, 2);
    Controller controller = elect(2);
    controller.onChange(snapshot());

    join(1, 1);
    controller.onChange(snapshot());

    assertThat(leaderAndIsr().leader()).isEqualTo(2);
    assertThat(leaderAndIsr().isr()).containsExactly(2);
    assertThat(BrokerLifecycle.fence(store, 1, earlierEpoch)).isFalse();
    assertThat(snapshot().brokers()).containsKeys(1, 2);
  }

  @Test
  void aPausedControllerThatWasReplacedWritesNothingAndResigns() {
    BrokerLifecycle first = join(1, 1);
    join(2, 2);
    Controller paused = elect(1);
    ClusterSnapshot stale = snapshot();
    BrokerLifecycle.fence(store, 1, first.epoch());
    elect(2);

    paused.onChange(stale);
    assertThat(leaderAndIsr().isInitialized()).isFalse();
    paused.onChange(snapshot());
    assertThat(paused.electPreferredLeaders(snapshot())).isFalse();
  }

  @Test
  void aControllerWhoseEpochWasChangedByHandIsElectedAgain() {
    join(1, 1);
    Controller controller = elect(1);
    store.write(List.of(new ZNodeOp.Update(ZNodePaths.CONTROLLER_EPOCH, "9", ZNodeOp.ANY_VERSION)));

    controller.onChange(snapshot());
    controller.onChange(snapshot());

    assertThat(leaderAndIsr().leader()).isEqualTo(1);
  }

  @Test
  void aFencedBrokerRegistersAgainUnlessAnotherHasHeldItsIdSince() {
    BrokerLifecycle broker = join(1, 1);
    BrokerLifecycle.fence(store, 1, broker.epoch());
    assertThat(broker.accepts(snapshot())).isFalse();
    assertThat(broker.accepts(snapshot())).isTrue();

    BrokerLifecycle.fence(store, 1, broker.epoch());
    BrokerLifecycle.fence(store, 1, join(1, 2).epoch());

    assertThatThrownBy(() -> broker.accepts(snapshot())).isInstanceOf(MetadataStoreException.class);
    assertThat(idTakenReasons).singleElement().asString().contains("has taken the id 1");
    assertThat(snapshot().brokers()).isEmpty();
  }
}
