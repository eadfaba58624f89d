package dev.odradek.metadata.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Write;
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

/** The brokers here share nothing but the store, and none of their producers has written. */
class ProducerIdsTest {
  private final ManualClock clock = new ManualClock();

  @ParameterizedTest
  @ValueSource(ints = {0, -48, 48})
  void aNewBrokerOnRestoredMetadataGivesNoIdThatAnotherGaveSinceTheCopy(
      int clockStepHours, @TempDir Path folder) throws IOException {
    try (var tree = new LocalTree(new LocalDisk(), folder)) {
      MetadataStore store = tree.newSession();
      List<Long> given = new ArrayList<>(startAndTakeIds(store, 1));
      String copy = store.read(NodePaths.PRODUCER_ID_BLOCK).data();
      clock.stepWallClock(Duration.ofHours(clockStepHours));
      given.addAll(startAndTakeIds(store, 2));

      store.write(List.of(new Write.Update(NodePaths.PRODUCER_ID_BLOCK, copy, Write.ANY_VERSION)));
      given.addAll(startAndTakeIds(store, 3));

      assertThat(given).doesNotHaveDuplicates();
    }
  }

  private List<Long> startAndTakeIds(MetadataStore store, int brokerId) {
    clock.advance(Duration.ofSeconds(2));
    var cluster = new Cluster(TreeRoot.found(store, "cluster"), store, Runnable::run, clock);
    var ids = new ProducerIds(cluster, brokerId, clock);
    ids.noteNewFolders();
    List<Long> taken = new ArrayList<>();
    while (taken.size() < 2500) {
      taken.add(ids.next().join());
    }
    return taken;
  }
}
