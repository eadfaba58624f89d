package dev.odradek.replica;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.Succession;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Periodic;
import dev.odradek.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes what this broker has to say about partitions' states: who is in sync with those that it
 * leads, and which of its own replicas have failed.
 */
public final class IsrKeeper implements ClusterListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IsrKeeper.class);
  private static final long LONGEST_INTERVAL_MS = 1000;

  private final ReplicaSettings settings;
  private final Cluster cluster;
  private final ReplicaManager replicas;
  private final Periodic rounds;

  /** While the store is away, only the interval brings another try. */
  private volatile boolean isStoreAway;

  private volatile boolean isWriting;
  private volatile boolean isAskedAgain;

  /** The executor is the metadata thread's. */
  public IsrKeeper(
      ReplicaSettings settings,
      Cluster cluster,
      ReplicaManager replicas,
      Clock clock,
      Executor thread) {
    this.settings = settings;
    this.cluster = cluster;
    this.replicas = replicas;
    rounds = new Periodic(clock, thread, this::look);
    replicas.whenStateIsDue(this::lookSoon);
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    isStoreAway = false;
    if (snapshot.brokers().size() > 1) {
      rounds.every(Math.max(1, Math.min(settings.lagMaxMs() / 2, LONGEST_INTERVAL_MS)));
    }
    rounds.runSoon();
  }

  private void lookSoon() {
    if (!isStoreAway) {
      rounds.runSoon();
    }
  }

  private void look() {
    isAskedAgain = isWriting;
    if (!isWriting && !writesDue(cluster.snapshot(), 0, new ArrayList<>()).isEmpty()) {
      isWriting = true;
      cluster.change(this::write).whenComplete(this::finish);
    }
  }

  private void finish(@Nullable Boolean isWritten, @Nullable Throwable failure) {
    isWriting = false;
    isStoreAway = failure != null;
    if (failure != null) {
      rounds.every(LONGEST_INTERVAL_MS);
    } else if (isAskedAgain) {
      rounds.runSoon();
    }
  }

  /** A write fails only if a node has changed, and that brings another snapshot. */
  private boolean write(MetadataStore store, ClusterSnapshot snapshot) {
    var writes = new WriteBatcher(store, new Write.Check(NodePaths.CLUSTER_ID, Write.ANY_VERSION));
    List<String> dropped = new ArrayList<>();
    writesDue(snapshot, LeadershipNodes.controllerEpoch(store), dropped).forEach(writes::add);
    boolean isWritten = writes.flush();
    if (isWritten && !dropped.isEmpty()) {
      LOG.warn(
          "The ISRs of {} partitions have lost a follower that was behind for over {} ms, such as {}",
          dropped.size(),
          settings.lagMaxMs(),
          dropped.get(0));
    }
    return isWritten;
  }

  private List<List<Write>> writesDue(
      ClusterSnapshot snapshot, int controllerEpoch, List<String> dropped) {
    List<List<Write>> groups = new ArrayList<>();
    for (Partition partition : replicas.all()) {
      Topic topic = snapshot.topic(partition.topicId());
      IsrChange change = topic == null ? null : partition.proposeIsr(snapshot.brokers());
      if (topic != null && change != null) {
        List<Write> group =
            new ArrayList<>(
                LeadershipNodes.change(topic, change.from(), change.to(), controllerEpoch));
        change
            .joiners()
            .forEach(
                broker ->
                    group.add(new Write.Check(NodePaths.brokerEpoch(broker.id()), broker.epoch())));
        groups.add(group);
        if (change.to().hasLeader()
            && !change.to().isr().containsAll(change.from().leadership().isr())) {
          dropped.add(partition.name() + ", which is now " + change.to().isr());
        }
      }
    }
    for (TopicPartition name : replicas.offline()) {
      Topic topic = snapshot.topic(name.topic());
      Placement placement = snapshot.partition(name.topic(), name.partition());
      if (topic != null && placement != null) {
        Leadership next = Succession.afterFailure(settings.brokerId(), placement.leadership());
        if (next.differsFrom(placement.leadership())) {
          groups.add(LeadershipNodes.change(topic, placement, next, controllerEpoch));
        }
      }
    }
    return groups;
  }

  @Override
  public void close() {
    rounds.close();
  }
}
