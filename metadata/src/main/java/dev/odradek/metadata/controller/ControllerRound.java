package dev.odradek.metadata.controller;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.ReplicaPlacer;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.metadata.layout.ConfigZNodes;
import dev.odradek.metadata.layout.PartitionStateZNodes;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's work for one snapshot: it elects leaders, completes reassignments, assigns
 * missing topic ids and deletes topics. Every write is conditional on the controller epoch.
 */
final class ControllerRound {
  private static final Logger LOG = LoggerFactory.getLogger(ControllerRound.class);

  /**
   * Completions share one atomic write with their topic's znode, which limits their number. The
   * rest wait for the next round.
   */
  private static final int MAX_COMPLETED_REASSIGNMENTS = 500;

  /** With this many replicas, the transaction log gets Kafka's default minimum ISR. */
  private static final int TRANSACTION_LOG_REPLICAS = 3;

  private static final int TRANSACTION_LOG_MIN_ISR = 2;

  private final MetadataStore store;
  private final ClusterSnapshot cluster;
  private final ControllerConfig config;
  private final int controllerEpoch;
  private final Set<Integer> activeBrokers;
  private final WriteBatcher writes;
  private final List<Topic> processedTopics = new ArrayList<>();
  private final List<TopicPartition> electedUncleanly = new ArrayList<>();

  ControllerRound(
      MetadataStore store, ClusterSnapshot cluster, ControllerConfig config, int controllerEpoch) {
    this.store = store;
    this.cluster = cluster;
    this.config = config;
    this.controllerEpoch = controllerEpoch;
    activeBrokers = cluster.activeBrokers();
    writes =
        new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.CONTROLLER_EPOCH, controllerEpoch));
  }

  void processTopic(Topic topic) {
    TopicConfig topicConfig = config.topicDefaults().get().overriddenBy(topic.configs());
    int minIsr = topicConfig.get(TopicConfigKeys.MIN_INSYNC_REPLICAS);
    List<PartitionRegistration> partitions = new ArrayList<>();
    List<ZNodeOp> reassignmentWrites = new ArrayList<>();
    Set<Integer> inactiveRemoved = new TreeSet<>();
    for (PartitionRegistration partition : topic.partitions()) {
      LeaderAndIsr next = elect(topic, partition, topicConfig);
      LeaderAndIsr reassigned =
          partition.isReassigning() && reassignmentWrites.size() < 2 * MAX_COMPLETED_REASSIGNMENTS
              ? LeaderElection.afterReassignment(activeBrokers, partition, minIsr)
              : null;
      if (next.differsFrom(partition.leaderAndIsr())) {
        writes.add(PartitionStateZNodes.update(topic, partition, next, controllerEpoch));
        partitions.add(partition);
      } else if (reassigned != null) {
        reassignmentWrites.addAll(
            PartitionStateZNodes.update(topic, partition, reassigned, controllerEpoch));
        partitions.add(
            new PartitionRegistration(
                partition.index(),
                partition.targetReplicas(),
                reassigned,
                partition.stateVersion()));
        partition.removingReplicas().stream()
            .filter(id -> !activeBrokers.contains(id))
            .forEach(inactiveRemoved::add);
      } else {
        partitions.add(
            Topic.isInternal(topic.name())
                ? withInternalReplicationFactor(topic, partition)
                : partition);
      }
    }
    if (!partitions.equals(topic.partitions())) {
      reassignmentWrites.addAll(TopicZNodes.updateAssignment(topic.withPartitions(partitions)));
      inactiveRemoved.forEach(
          broker -> reassignmentWrites.add(TopicZNodes.markLeftover(store, broker, topic.id())));
      writes.add(reassignmentWrites);
    }
    if (Topic.holdsDecisions(topic.name()) && minIsr < TRANSACTION_LOG_MIN_ISR) {
      raiseMinIsr(topic);
    }
    processedTopics.add(topic);
  }

  /**
   * Raises the {@code min.insync.replicas} of a topic that {@linkplain Topic#holdsDecisions holds
   * decisions}, unless it sets its own. The controller does this because the topic may have been
   * created with fewer replicas.
   */
  private void raiseMinIsr(Topic topic) {
    String key = TopicConfigKeys.MIN_INSYNC_REPLICAS.name();
    if (topic.configs().containsKey(key)
        || topic.partitions().stream()
            .anyMatch(each -> each.originalReplicas().size() < TRANSACTION_LOG_REPLICAS)) {
      return;
    }
    String path = ZNodePaths.topicConfig(topic.name());
    ZNode znode = store.read(path);
    Map<String, String> topicConfig = new HashMap<>(ConfigZNodes.parseLeniently(znode));
    if (topicConfig.putIfAbsent(key, String.valueOf(TRANSACTION_LOG_MIN_ISR)) == null) {
      writes.add(
          List.of(
              new ZNodeOp.Check(ZNodePaths.topicId(topic.id()), ZNodeOp.ANY_VERSION),
              ZNodeOp.replacing(path, znode, ConfigZNodes.serialize(topicConfig))));
    }
  }

  private LeaderAndIsr elect(
      Topic topic, PartitionRegistration partition, TopicConfig topicConfig) {
    LeaderAndIsr clean =
        LeaderElection.elect(
            activeBrokers, partition, topicConfig.get(TopicConfigKeys.MIN_INSYNC_REPLICAS));
    if (clean.isInitialized() && !partition.leaderAndIsr().isInitialized()) {
      return clean.inEpoch(config.firstLeaderEpoch().getAsInt());
    }
    LeaderAndIsr next =
        topicConfig.allowsUncleanElection()
            ? LeaderElection.electUnclean(activeBrokers, partition, clean)
            : clean;
    if (next.differsFrom(clean)) {
      electedUncleanly.add(new TopicPartition(topic.name(), partition.index()));
    }
    return next;
  }

  /**
   * Adds replicas to an internal topic as brokers join, so that a cluster that began as one broker
   * is not left with one copy of its offsets.
   */
  private PartitionRegistration withInternalReplicationFactor(
      Topic topic, PartitionRegistration partition) {
    int replicationFactor =
        Math.min(config.internalReplicationFactor().applyAsInt(topic.name()), activeBrokers.size());
    return partition.isReassigning()
            || partition.replicas().size() >= replicationFactor
            || !partition.leaderAndIsr().hasLeader()
        ? partition
        : partition.reassignedTo(
            new ReplicaPlacer(cluster).addReplicas(partition, replicationFactor));
  }

  /**
   * Writes the round's changes, and logs the partitions that went offline since {@code earlier}.
   * Returns true if all changes to partitions were written.
   */
  boolean finish(ClusterSnapshot earlier) {
    boolean isWritten = writes.flush();
    if (isWritten) {
      logOutcome(earlier);
    }
    // Each topic gets a write of its own, so that a malformed znode holds up no other topic.
    cluster
        .metadataErrors()
        .forEach(
            (name, metadataError) -> {
              if (metadataError.needsId()) {
                write(List.of(TopicZNodes.assignTopicId(store, name)));
              }
            });
    if (!removeAllAtOnce()) {
      cluster.deletions().keySet().forEach(this::delete);
    }
    return isWritten;
  }

  /**
   * Removes several deleted topics in as few writes as possible, because every broker reads a new
   * snapshot after each. Returns false if they need to be taken one by one.
   */
  private boolean removeAllAtOnce() {
    Set<String> names = cluster.deletions().keySet();
    return names.size() > 1
        && names.stream().allMatch(cluster::isDeleting)
        && write(
            names.stream()
                .flatMap(name -> whileMarked(name, TopicZNodes.remove(store, name, activeBrokers)))
                .toList());
  }

  private void delete(String name) {
    if (cluster.isDeleting(name)) {
      if (!writeWhileMarked(name, TopicZNodes.remove(store, name, activeBrokers))) {
        // The removal fails if someone has added other znodes below the topic.
        writeWhileMarked(name, TopicZNodes.removeAllBelow(store, ZNodePaths.topic(name)));
        writeWhileMarked(name, TopicZNodes.remove(store, name, activeBrokers));
      }
    } else if (config.isTopicDeletionEnabled()) {
      write(List.of(List.of(TopicZNodes.confirmDeletion(name))));
    } else {
      LOG.warn("Not deleting topic {}, because delete.topic.enable is false", quote(name));
      write(List.of(List.of(TopicZNodes.rejectDeletion(name))));
    }
  }

  /**
   * Writes only while the topic is marked for deletion. The snapshot may predate a removal that was
   * applied late, and the name may belong to a new topic by now.
   */
  private boolean writeWhileMarked(String name, List<List<ZNodeOp>> groups) {
    return write(whileMarked(name, groups).toList());
  }

  private static Stream<List<ZNodeOp>> whileMarked(String name, List<List<ZNodeOp>> groups) {
    var isMarked = new ZNodeOp.Check(ZNodePaths.deletion(name), ZNodeOp.ANY_VERSION);
    return groups.stream()
        .map(group -> Stream.concat(Stream.of(isMarked), group.stream()).toList());
  }

  private boolean write(List<List<ZNodeOp>> groups) {
    var batcher =
        new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.CONTROLLER_EPOCH, controllerEpoch));
    groups.forEach(batcher::add);
    return batcher.flush();
  }

  private void logOutcome(ClusterSnapshot earlier) {
    if (!electedUncleanly.isEmpty()) {
      LOG.warn(
          "{} partitions, such as {}, are now led by a replica that was not in sync, as unclean.leader.election.enable allows. Records may be lost.",
          electedUncleanly.size(),
          electedUncleanly.get(0));
    }
    for (Topic topic : processedTopics) {
      List<PartitionRegistration> offline =
          topic.partitions().stream()
              .filter(each -> !each.equals(earlier.partition(topic.name(), each.index())))
              .filter(
                  each ->
                      !LeaderElection.elect(activeBrokers, each, 1).hasLeader()
                          && !each.leaderAndIsr().hasLeader())
              .toList();
      if (!offline.isEmpty() && !activeBrokers.isEmpty()) {
        PartitionRegistration first = offline.get(0);
        LOG.warn(
            "Topic {} has {} offline partitions. Partition {} is offline because {}",
            topic.name(),
            offline.size(),
            first.index(),
            first.leaderAndIsr().offlineReason());
      }
    }
  }
}
