package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A removal whose response was lost can be applied after the controller has read its next snapshot.
 */
class StaleDeletionTest {
  private static Topic newOrders() {
    var partition =
        new PartitionRegistration(0, List.of(1), LeaderAndIsr.UNINITIALIZED, ZNodeOp.ANY_VERSION);
    return new Topic("orders", Uuid.random(), List.of(partition), Map.of(), 0);
  }

  @Test
  void aSnapshotThatStillShowsADeletionDoesNotRemoveARecreatedTopic(@TempDir Path directory)
      throws IOException {
    try (var tree = new LocalMetadataTree(new LocalDisk(), directory)) {
      MetadataStore store = tree.newSession();
      var empty = ClusterSnapshot.empty(ClusterZNodes.createCluster(store, "cluster"));
      var policy =
          new ControllerConfig(
              () -> new TopicConfig(BrokerConfigLayers.atStart(Map.of())), true, topic -> 0);
      Topic first = newOrders();
      store.write(TopicZNodes.create(store, first));
      store.write(TopicZNodes.markForDeletion(store, first));
      ClusterSnapshot stale = new SnapshotReader(store).readAll(empty);
      new ControllerRound(store, stale, policy, 0).finish(stale);
      Topic second = newOrders();
      assertThat(store.write(TopicZNodes.create(store, second))).isTrue();

      new ControllerRound(store, stale, policy, 0).finish(stale);

      assertThat(new SnapshotReader(store).readAll(empty).topicsById())
          .containsOnlyKeys(second.id());
    }
  }
}
