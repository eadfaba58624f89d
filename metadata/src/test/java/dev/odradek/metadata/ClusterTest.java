package dev.odradek.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests when a snapshot counts as the latest, and that work which never runs fails. */
class ClusterTest {
  private final ManualClock clock = new ManualClock();
  private Executor thread = Runnable::run;
  private LocalMetadataTree tree;
  private Cluster cluster;

  /**
   * A store as seen through a deposed ZooKeeper leader: a sync succeeds, but only a write reveals
   * others' changes.
   */
  private static final class LaggingStore implements MetadataStore {
    private final MetadataStore session;
    private final List<String> unseenChanges = new ArrayList<>();
    private final List<String> undelivered = new ArrayList<>();
    private Consumer<String> listener;

    LaggingStore(MetadataStore session) {
      this.session = session;
      session.watch(unseenChanges::add);
    }

    @Override
    public Map<String, ZNode> read(List<String> paths) {
      return session.read(paths);
    }

    @Override
    public List<String> children(String path) {
      return session.children(path);
    }

    @Override
    public boolean write(List<ZNodeOp> writes) {
      undelivered.addAll(unseenChanges);
      unseenChanges.clear();
      return session.write(writes);
    }

    @Override
    public void watch(Consumer<String> listener) {
      this.listener = listener;
    }

    @Override
    public void sync() {
      List<String> paths = List.copyOf(undelivered);
      undelivered.clear();
      paths.forEach(listener);
    }

    @Override
    public long sessionId() {
      return 0;
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void startCluster(@TempDir Path directory) throws IOException {
    tree = new LocalMetadataTree(new LocalDisk(), directory);
    String id = ClusterZNodes.createCluster(tree.newSession(), "cluster");
    cluster =
        new Cluster(id, new LaggingStore(tree.newSession()), task -> thread.execute(task), clock);
    cluster.start(any -> true, List.of()).join();
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  @Test
  void theLatestSnapshotShowsATopicThatASyncAloneWouldMiss() {
    MetadataStore other = tree.newSession();
    var partition =
        new PartitionRegistration(0, List.of(1), LeaderAndIsr.UNINITIALIZED, ZNodeOp.ANY_VERSION);
    other.write(
        TopicZNodes.create(
            other, new Topic("orders", Uuid.random(), List.of(partition), Map.of(), 0)));

    assertThat(cluster.latestSnapshot().join().topics()).containsKey("orders");
  }

  @Test
  void workThatTheThreadRejectsFails() {
    thread =
        task -> {
          throw new RejectedExecutionException();
        };

    assertThat(cluster.latestSnapshot()).isCompletedExceptionally();
    assertThat(cluster.change((store, snapshot) -> true)).isCompletedExceptionally();
    assertThat(cluster.catchUp()).isCompleted();
    assertThat(clock.pendingTimers()).isZero();
  }

  @Test
  void workThatAnEndedThreadDropsFailsAtTheClose() {
    thread = task -> {};
    var before = cluster.change((store, snapshot) -> true);

    cluster.close();

    assertThat(before).isCompletedExceptionally();
    assertThat(cluster.latestSnapshot()).isCompletedExceptionally();
  }
}
