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
 * One round of a controller's work: leaders for partitions, the ends of moves, ids and deletions.
 */
final class ControllerRound {
  private static final Logger LOG = LoggerFactory.getLogger(ControllerRound.class);

  /** They go in one write with their topic's node. The rest wait for the next round. */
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
    if (topic.name().equals(Topic.TRANSACTION_STATE) && minIsr < TRANSACTION_LOG_MIN_ISR) {
      raiseMinIsr(topic);
    }
    processedTopics.add(topic);
  }

  /**
   * An outcome that was lost could be decided again, the other way. The controller sees to this, as
   * the topic may have been made with fewer replicas. A value of the topic's own is left alone.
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
    LeaderAndIsr next =
        topicConfig.allowsUncleanElection()
            ? LeaderElection.electUnclean(activeBrokers, partition, clean)
            : clean;
    if (next.differsFrom(clean)) {
      electedUncleanly.add(new TopicPartition(topic.name(), partition.index()));
    }
    return next;
  }

  /** A cluster that began as one broker is not left with one copy of its offsets. */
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

  /** Returns whether everything was written. What has changed since {@code earlier} is reported. */
  boolean finish(ClusterSnapshot earlier) {
    boolean isWritten = writes.flush();
    if (isWritten) {
      logOutcome(earlier);
    }
    // Each in a write of its own, so that a node which people have mangled holds up no other topic.
    cluster
        .metadataErrors()
        .forEach(
            (name, metadataError) -> {
              if (metadataError.needsId()) {
                write(List.of(TopicZNodes.assignTopicId(store, name)));
              }
            });
    cluster.deletions().keySet().forEach(this::delete);
    return isWritten;
  }

  private void delete(String name) {
    if (cluster.isDeleting(name)) {
      if (!writeWhileMarked(name, TopicZNodes.remove(store, name, activeBrokers))) {
        // People may have added nodes of their own.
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
   * The snapshot may be from before a removal that landed late, and the name a new topic's by now.
   */
  private boolean writeWhileMarked(String name, List<List<ZNodeOp>> groups) {
    var isMarked = new ZNodeOp.Check(ZNodePaths.deletion(name), ZNodeOp.ANY_VERSION);
    return write(
        groups.stream()
            .map(group -> Stream.concat(Stream.of(isMarked), group.stream()).toList())
            .toList());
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
