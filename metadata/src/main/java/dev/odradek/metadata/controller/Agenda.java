package dev.odradek.metadata.controller;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Placer;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.settings.TopicConfigKeys;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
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
final class Agenda {
  private static final Logger LOG = LoggerFactory.getLogger(Agenda.class);

  /** They go in one write with their topic's node. The rest wait for the next round. */
  private static final int MAX_MOVES_ENDED = 500;

  /** With this many replicas, the transaction log gets Kafka's default minimum ISR. */
  private static final int TRANSACTION_LOG_REPLICAS = 3;

  private static final int TRANSACTION_LOG_MIN_ISR = 2;

  private final MetadataStore store;
  private final ClusterSnapshot cluster;
  private final ControllerPolicy policy;
  private final int epoch;
  private final Set<Integer> active;
  private final WriteBatcher writes;
  private final List<Topic> tended = new ArrayList<>();
  private final List<TopicPartition> electedUncleanly = new ArrayList<>();

  Agenda(MetadataStore store, ClusterSnapshot cluster, ControllerPolicy policy, int epoch) {
    this.store = store;
    this.cluster = cluster;
    this.policy = policy;
    this.epoch = epoch;
    active = cluster.activeBrokers();
    writes = new WriteBatcher(store, new Write.Check(NodePaths.CONTROLLER_EPOCH, epoch));
  }

  void tend(Topic topic) {
    TopicSettings settings = policy.topicDefaults().get().overriddenBy(topic.settings());
    int minIsr = settings.get(TopicConfigKeys.MIN_INSYNC_REPLICAS);
    List<Placement> partitions = new ArrayList<>();
    List<Write> endedMoves = new ArrayList<>();
    Set<Integer> absentees = new TreeSet<>();
    for (Placement partition : topic.partitions()) {
      Leadership next = elect(topic, partition, settings);
      Leadership moved =
          partition.isMoving() && endedMoves.size() < 2 * MAX_MOVES_ENDED
              ? Succession.afterMove(active, partition, minIsr)
              : null;
      if (next.differsFrom(partition.leadership())) {
        writes.add(LeadershipNodes.change(topic, partition, next, epoch));
        partitions.add(partition);
      } else if (moved != null) {
        endedMoves.addAll(LeadershipNodes.change(topic, partition, moved, epoch));
        partitions.add(
            new Placement(partition.index(), partition.target(), moved, partition.version()));
        partition.removing().stream().filter(id -> !active.contains(id)).forEach(absentees::add);
      } else {
        partitions.add(Topic.isInternal(topic.name()) ? grown(topic, partition) : partition);
      }
    }
    if (!partitions.equals(topic.partitions())) {
      endedMoves.addAll(TopicNodes.assign(topic.with(partitions)));
      absentees.forEach(broker -> endedMoves.add(TopicNodes.leaveWord(store, broker, topic.id())));
      writes.add(endedMoves);
    }
    if (topic.name().equals(Topic.TRANSACTION_STATE) && minIsr < TRANSACTION_LOG_MIN_ISR) {
      raiseMinIsr(topic);
    }
    tended.add(topic);
  }

  /**
   * An outcome that was lost could be decided again, the other way. The controller sees to this, as
   * the topic may have been made with fewer replicas. A value of the topic's own is left alone.
   */
  private void raiseMinIsr(Topic topic) {
    String key = TopicConfigKeys.MIN_INSYNC_REPLICAS.name();
    if (topic.settings().containsKey(key)
        || topic.partitions().stream()
            .anyMatch(each -> each.origin().size() < TRANSACTION_LOG_REPLICAS)) {
      return;
    }
    String path = NodePaths.topicSettings(topic.name());
    Node node = store.read(path);
    Map<String, String> settings = new HashMap<>(SettingsNodes.parseLeniently(node));
    if (settings.putIfAbsent(key, String.valueOf(TRANSACTION_LOG_MIN_ISR)) == null) {
      writes.add(
          List.of(
              new Write.Check(NodePaths.topicId(topic.id()), Write.ANY_VERSION),
              Write.replacing(path, node, SettingsNodes.print(settings))));
    }
  }

  private Leadership elect(Topic topic, Placement partition, TopicSettings settings) {
    Leadership safe =
        Succession.among(active, partition, settings.get(TopicConfigKeys.MIN_INSYNC_REPLICAS));
    Leadership next =
        settings.allowsUncleanElection() ? Succession.unclean(active, partition, safe) : safe;
    if (next.differsFrom(safe)) {
      electedUncleanly.add(new TopicPartition(topic.name(), partition.index()));
    }
    return next;
  }

  /** A cluster that began as one broker is not left with one copy of its offsets. */
  private Placement grown(Topic topic, Placement partition) {
    int copies = Math.min(policy.internalReplicas().applyAsInt(topic.name()), active.size());
    return partition.isMoving()
            || partition.replicas().size() >= copies
            || !partition.leadership().hasLeader()
        ? partition
        : partition.movingTo(new Placer(cluster).widen(partition, copies));
  }

  /** Returns whether everything was written. What has changed since {@code earlier} is reported. */
  boolean finish(ClusterSnapshot earlier) {
    boolean isWritten = writes.flush();
    if (isWritten) {
      report(earlier);
    }
    // Each in a write of its own, so that a node which people have mangled holds up no other topic.
    cluster
        .flaws()
        .forEach(
            (name, flaw) -> {
              if (flaw.needsId()) {
                write(List.of(TopicNodes.identify(store, name)));
              }
            });
    cluster.deletions().keySet().forEach(this::delete);
    return isWritten;
  }

  private void delete(String name) {
    if (cluster.isDeleting(name)) {
      if (!writeWhileMarked(name, TopicNodes.remove(store, name, active))) {
        // People may have added nodes of their own.
        writeWhileMarked(name, TopicNodes.removeAllBelow(store, NodePaths.topic(name)));
        writeWhileMarked(name, TopicNodes.remove(store, name, active));
      }
    } else if (policy.deletesTopics()) {
      write(List.of(List.of(TopicNodes.decideDeletion(name))));
    } else {
      LOG.warn("Not deleting topic {}, because delete.topic.enable is false", quote(name));
      write(List.of(List.of(TopicNodes.refuseDeletion(name))));
    }
  }

  /**
   * The snapshot may be from before a removal that landed late, and the name a new topic's by now.
   */
  private boolean writeWhileMarked(String name, List<List<Write>> groups) {
    var isMarked = new Write.Check(NodePaths.deletion(name), Write.ANY_VERSION);
    return write(
        groups.stream()
            .map(group -> Stream.concat(Stream.of(isMarked), group.stream()).toList())
            .toList());
  }

  private boolean write(List<List<Write>> groups) {
    var batcher = new WriteBatcher(store, new Write.Check(NodePaths.CONTROLLER_EPOCH, epoch));
    groups.forEach(batcher::add);
    return batcher.flush();
  }

  private void report(ClusterSnapshot earlier) {
    if (!electedUncleanly.isEmpty()) {
      LOG.warn(
          "{} partitions, such as {}, are now led by a replica that was not in sync, as unclean.leader.election.enable allows. Records may be lost.",
          electedUncleanly.size(),
          electedUncleanly.get(0));
    }
    for (Topic topic : tended) {
      List<Placement> offline =
          topic.partitions().stream()
              .filter(each -> !each.equals(earlier.partition(topic.name(), each.index())))
              .filter(
                  each ->
                      !Succession.among(active, each, 1).hasLeader()
                          && !each.leadership().hasLeader())
              .toList();
      if (!offline.isEmpty() && !active.isEmpty()) {
        Placement first = offline.get(0);
        LOG.warn(
            "Topic {} has {} offline partitions. Partition {} is offline because {}",
            topic.name(),
            offline.size(),
            first.index(),
            first.leadership().whyLeaderless());
      }
    }
  }
}
