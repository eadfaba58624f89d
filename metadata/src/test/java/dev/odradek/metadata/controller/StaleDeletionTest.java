package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Write;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A removal whose reply was lost can land after the controller has read its next snapshot. */
class StaleDeletionTest {
  private static Topic newOrders() {
    var partition = new Placement(0, List.of(1), Leadership.UNSTARTED, Write.ANY_VERSION);
    return new Topic("orders", Uuid.random(), List.of(partition), Map.of(), 0);
  }

  @Test
  void aSnapshotThatStillShowsADeletionDoesNotRemoveTheTopicsNamesake(@TempDir Path folder)
      throws IOException {
    try (var tree = new LocalTree(new LocalDisk(), folder)) {
      MetadataStore store = tree.newSession();
      var empty = ClusterSnapshot.empty(TreeRoot.found(store, "cluster"));
      var policy =
          new ControllerPolicy(
              () -> new TopicSettings(BrokerValues.fixed(Map.of())), true, topic -> 0);
      Topic first = newOrders();
      store.write(TopicNodes.create(store, first));
      store.write(TopicNodes.markForDeletion(store, first));
      ClusterSnapshot stale = new SnapshotReader(store).readAll(empty);
      new Agenda(store, stale, policy, 0).finish(stale);
      Topic second = newOrders();
      assertThat(store.write(TopicNodes.create(store, second))).isTrue();

      new Agenda(store, stale, policy, 0).finish(stale);

      assertThat(new SnapshotReader(store).readAll(empty).topicsById())
          .containsOnlyKeys(second.id());
    }
  }
}
