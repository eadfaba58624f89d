package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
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
 * What comes late from an earlier life must change nothing. The test decides who sees which
 * snapshot.
 */
class FencingTest {
  private final ManualClock clock = new ManualClock();
  private final List<String> ousted = new ArrayList<>();
  private LocalTree tree;
  private MetadataStore store;
  private String clusterId;

  private static final class NoLogs implements Registrar.Replicas {
    @Override
    public OptionalLong cleanStopEpoch() {
      return OptionalLong.empty();
    }

    @Override
    public LogEnd endOf(TopicPartition partition, Uuid topicId) {
      return LogEnd.EMPTY;
    }

    @Override
    public void noteReturn(Set<Uuid> topicIds) {}
  }

  @BeforeEach
  void found(@TempDir Path folder) throws IOException {
    tree = new LocalTree(new LocalDisk(), folder);
    store = tree.newSession();
    clusterId = TreeRoot.found(store, "cluster");
    store.write(
        TopicNodes.create(
            store,
            new Topic(
                "orders",
                Uuid.random(),
                List.of(new Placement(0, List.of(1, 2), Leadership.UNSTARTED, 0)),
                Map.of(),
                0)));
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  private Registrar join(int id, int directory) {
    var self =
        new Registration(
            id,
            List.of(new Endpoint("PLAINTEXT", "host", id)),
            Map.of(),
            null,
            new Uuid(1, directory),
            -1,
            false);
    var registrar = new Registrar(tree.newSession(), self, new NoLogs(), clock, ousted::add);
    registrar.join(clusterId, false);
    return registrar;
  }

  private ClusterSnapshot now() {
    return new SnapshotReader(store).readAll(ClusterSnapshot.empty(clusterId));
  }

  private Leadership leadership() {
    return now().partition("orders", 0).leadership();
  }

  private Controller elect(int id) {
    var defaults = new TopicSettings(BrokerValues.fixed(Map.of()));
    var controller =
        new Controller(
            id, tree.newSession(), new ControllerPolicy(() -> defaults, true, topic -> 0), clock);
    controller.onChange(now());
    assertThat(now().controllerId()).isEqualTo(id);
    return controller;
  }

  @Test
  void aRestartThatLeavesTheSameIdsIsStillAFailureAndALateFenceMissesIt() {
    int earlierEpoch = join(1, 1).epoch();
    join(2, 2);
    Controller controller = elect(2);
    controller.onChange(now());

    join(1, 1);
    controller.onChange(now());

    assertThat(leadership().leader()).isEqualTo(2);
    assertThat(leadership().isr()).containsExactly(2);
    assertThat(Registrar.fence(store, 1, earlierEpoch)).isFalse();
    assertThat(now().brokers()).containsKeys(1, 2);
  }

  @Test
  void aControllerThatWasPausedPastItsOfficeWritesNothingAndResigns() {
    Registrar first = join(1, 1);
    join(2, 2);
    Controller paused = elect(1);
    ClusterSnapshot stale = now();
    Registrar.fence(store, 1, first.epoch());
    elect(2);

    paused.onChange(stale);
    assertThat(leadership().isStarted()).isFalse();
    paused.onChange(now());
    assertThat(paused.restorePreferredLeaders(now())).isFalse();
  }

  @Test
  void aControllerWhoseEpochWasChangedByHandStandsAgain() {
    join(1, 1);
    Controller controller = elect(1);
    store.write(List.of(new Write.Update(NodePaths.CONTROLLER_EPOCH, "9", Write.ANY_VERSION)));

    controller.onChange(now());
    controller.onChange(now());

    assertThat(leadership().leader()).isEqualTo(1);
  }

  @Test
  void aFencedBrokerRegistersAgainUnlessAnotherHasHeldItsIdSince() {
    Registrar broker = join(1, 1);
    Registrar.fence(store, 1, broker.epoch());
    assertThat(broker.admits(now())).isFalse();
    assertThat(broker.admits(now())).isTrue();

    Registrar.fence(store, 1, broker.epoch());
    Registrar.fence(store, 1, join(1, 2).epoch());

    assertThatThrownBy(() -> broker.admits(now())).isInstanceOf(StoreException.class);
    assertThat(ousted).singleElement().asString().contains("has taken the id 1");
    assertThat(now().brokers()).isEmpty();
  }
}
