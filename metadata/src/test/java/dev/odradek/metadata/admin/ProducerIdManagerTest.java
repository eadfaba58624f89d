package dev.odradek.metadata.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The brokers here share nothing but the store, and none of their producers has written a record.
 */
class ProducerIdManagerTest {
  private final ManualClock clock = new ManualClock();

  @ParameterizedTest
  @ValueSource(ints = {0, -48, 48})
  void aNewBrokerOnRestoredMetadataReusesNoIdAllocatedSinceTheBackup(
      int clockStepHours, @TempDir Path directory) throws IOException {
    try (var tree = new LocalMetadataTree(new LocalDisk(), directory)) {
      MetadataStore store = tree.newSession();
      List<Long> allocated = new ArrayList<>(startAndTakeIds(store, 1));
      String copy = store.read(ZNodePaths.PRODUCER_ID_BLOCK).data();
      clock.stepWallClock(Duration.ofHours(clockStepHours));
      allocated.addAll(startAndTakeIds(store, 2));

      store.write(
          List.of(new ZNodeOp.Update(ZNodePaths.PRODUCER_ID_BLOCK, copy, ZNodeOp.ANY_VERSION)));
      allocated.addAll(startAndTakeIds(store, 3));

      assertThat(allocated).doesNotHaveDuplicates();
    }
  }

  private List<Long> startAndTakeIds(MetadataStore store, int brokerId) {
    clock.advance(Duration.ofSeconds(2));
    var cluster =
        new Cluster(ClusterZNodes.createCluster(store, "cluster"), store, Runnable::run, clock);
    var ids = new ProducerIdManager(cluster, brokerId, clock);
    ids.markAllLogDirsNew();
    List<Long> taken = new ArrayList<>();
    while (taken.size() < 2500) {
      taken.add(ids.next().join());
    }
    return taken;
  }
}
