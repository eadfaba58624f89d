package dev.odradek.replica;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.LeaderElection;
import dev.odradek.metadata.layout.PartitionStateZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.Clock;
import dev.odradek.platform.PeriodicTask;
import dev.odradek.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes this broker's ISR changes to the metadata store: the expansions and shrinks that its
 * leaders propose, and the removal of its own failed replicas. It takes the place of Kafka's {@code
 * AlterPartitionManager}, but writes directly and not through the controller.
 *
 * <p>It checks all partitions after each snapshot, when a partition asks for it, and periodically
 * in order to find lagging followers. At most one write is in progress. A leader learns the outcome
 * from the next snapshot, like any other change.
 */
public final class IsrChangeWriter implements ClusterListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IsrChangeWriter.class);
  private static final long MAX_CHECK_INTERVAL_MS = 1000;

  private final ReplicaConfig config;
  private final Cluster cluster;
  private final ReplicaManager replicas;
  private final PeriodicTask periodicCheck;

  /**
   * While the store is unavailable, partitions' requests for a check are ignored and only the
   * periodic check retries.
   */
  private volatile boolean isStoreUnavailable;

  private volatile boolean isWriting;
  private volatile boolean isRecheckNeeded;

  /** Creates the writer. It does nothing until the first snapshot. */
  public IsrChangeWriter(
      ReplicaConfig config,
      Cluster cluster,
      ReplicaManager replicas,
      Clock clock,
      Executor metadataThread) {
    this.config = config;
    this.cluster = cluster;
    this.replicas = replicas;
    periodicCheck = new PeriodicTask(clock, metadataThread, this::check);
    replicas.onIsrCheckNeeded(this::checkSoon);
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    isStoreUnavailable = false;
    if (snapshot.brokers().size() > 1) {
      periodicCheck.every(Math.max(1, Math.min(config.lagMaxMs() / 2, MAX_CHECK_INTERVAL_MS)));
    }
    periodicCheck.runSoon();
  }

  private void checkSoon() {
    if (!isStoreUnavailable) {
      periodicCheck.runSoon();
    }
  }

  private void check() {
    isRecheckNeeded = isWriting;
    if (!isWriting && !pendingWrites(cluster.snapshot(), 0, new ArrayList<>()).isEmpty()) {
      isWriting = true;
      cluster.change(this::write).whenComplete(this::finish);
    }
  }

  private void finish(@Nullable Boolean isWritten, @Nullable Throwable failure) {
    isWriting = false;
    isStoreUnavailable = failure != null;
    if (failure != null) {
      periodicCheck.every(MAX_CHECK_INTERVAL_MS);
    } else if (isRecheckNeeded) {
      periodicCheck.runSoon();
    }
  }

  /**
   * A write fails only if a znode has changed, and that change brings another snapshot and so
   * another check.
   */
  private boolean write(MetadataStore store, ClusterSnapshot snapshot) {
    var writes =
        new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.CLUSTER_ID, ZNodeOp.ANY_VERSION));
    List<String> shrunk = new ArrayList<>();
    pendingWrites(snapshot, PartitionStateZNodes.controllerEpoch(store), shrunk)
        .forEach(writes::add);
    boolean isWritten = writes.flush();
    if (isWritten && !shrunk.isEmpty()) {
      LOG.warn(
          "The ISRs of {} partitions have lost a follower that was behind for over {} ms, such as {}",
          shrunk.size(),
          config.lagMaxMs(),
          shrunk.get(0));
    }
    return isWritten;
  }

  private List<List<ZNodeOp>> pendingWrites(
      ClusterSnapshot snapshot, int controllerEpoch, List<String> shrunk) {
    List<List<ZNodeOp>> groups = new ArrayList<>();
    for (Partition partition : replicas.all()) {
      Topic topic = snapshot.topic(partition.topicId());
      IsrChange change = topic == null ? null : partition.proposeIsrChange(snapshot.brokers());
      if (topic != null && change != null) {
        List<ZNodeOp> group =
            new ArrayList<>(
                PartitionStateZNodes.update(topic, change.from(), change.to(), controllerEpoch));
        change
            .addedBrokers()
            .forEach(
                broker ->
                    group.add(
                        new ZNodeOp.Check(ZNodePaths.brokerEpoch(broker.id()), broker.epoch())));
        groups.add(group);
        if (change.to().hasLeader()
            && !change.to().isr().containsAll(change.from().leaderAndIsr().isr())) {
          shrunk.add(partition.name() + ", which is now " + change.to().isr());
        }
      }
    }
    for (TopicPartition name : replicas.offline()) {
      Topic topic = snapshot.topic(name.topic());
      PartitionRegistration partitionRegistration =
          snapshot.partition(name.topic(), name.partition());
      if (topic != null && partitionRegistration != null) {
        LeaderAndIsr next =
            LeaderElection.afterReplicaFailure(
                config.brokerId(), partitionRegistration.leaderAndIsr());
        if (next.differsFrom(partitionRegistration.leaderAndIsr())) {
          groups.add(
              PartitionStateZNodes.update(topic, partitionRegistration, next, controllerEpoch));
        }
      }
    }
    return groups;
  }

  @Override
  public void close() {
    periodicCheck.close();
  }
}
