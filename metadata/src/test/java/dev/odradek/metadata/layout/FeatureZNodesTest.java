package dev.odradek.metadata.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeatureZNodesTest {
  /**
   * A step names a broker, and then says that it starts this release (new) or one without feature
   * levels (old), or that it is unregistered (gone). No broker is running at the end.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
1 new | true
1 old, 1 new | true
1 old, 2 old, 1 new | false
1 old, 2 old, 1 new, 2 new | true
1 old, 2 old, 1 new, 1 old, 2 new | false
1 old, 2 old, 1 new, 2 gone | true
1 new, 2 old, 1 new | true
""")
  void aLevelRisesOnceEveryKnownBrokerSupportsItAndNeverFalls(
      String steps, boolean isRaised, @TempDir Path directory) throws IOException {
    try (var tree = new LocalMetadataTree(new LocalDisk(), directory)) {
      MetadataStore store = tree.newSession();
      ClusterZNodes.createCluster(store, "cluster");
      for (String step : steps.split(", ", -1)) {
        int id = Integer.parseInt(step.substring(0, 1));
        BrokerZNodeState state = BrokerZNodeState.read(store, id);
        if (step.endsWith("gone")) {
          store.write(
              List.of(
                  new ZNodeOp.Create(ZNodePaths.UNREGISTERED_BROKERS, ""),
                  new ZNodeOp.Create(ZNodePaths.unregisteredBroker(id), state.incarnationId())));
          FeatureZNodes.raise(store);
        } else {
          String incarnation = Uuid.random().toString();
          List<ZNodeOp> writes = new ArrayList<>(state.fence(incarnation));
          writes.addAll(
              step.endsWith("new") ? FeatureZNodes.register(store, id, incarnation) : List.of());
          assertThat(store.write(writes)).isTrue();
        }
      }

      assertThat(FeatureZNodes.parse(store.read(ZNodePaths.FEATURES)).levels())
          .isEqualTo(isRaised ? FeatureLevels.SUPPORTED : Map.of());
    }
  }

  @Test
  void aLevelOfALaterReleaseStopsTheStart(@TempDir Path directory) throws IOException {
    try (var tree = new LocalMetadataTree(new LocalDisk(), directory)) {
      MetadataStore store = tree.newSession();
      ClusterZNodes.createCluster(store, "cluster");
      store.write(
          List.of(new ZNodeOp.Create(ZNodePaths.FEATURES, "{\"levels\": {\"share.version\": 9}}")));

      assertThatThrownBy(() -> FeatureZNodes.requireSupported(store))
          .isInstanceOf(StartupException.class)
          .hasMessageContainingAll("share.version", "later release");
    }
  }
}
