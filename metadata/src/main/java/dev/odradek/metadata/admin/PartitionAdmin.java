package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.ELECTION_NOT_NEEDED;
import static dev.odradek.protocol.ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_REPLICATION_FACTOR;
import static dev.odradek.protocol.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static dev.odradek.protocol.ErrorCode.NO_REASSIGNMENT_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.Succession;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Elects leaders and moves replicas on request. Each partition is answered with its refusal, if
 * any.
 */
public record PartitionAdmin(Cluster cluster) {
  private static final int MAX_ATTEMPTS = 20;
  private static final long HOLD_MS = 500;

  /** Adds to a batch what one partition needs, unless it refuses. */
  private interface Job {
    /** Returns the partition with the replicas that it is to have. */
    Placement plan(
        ClusterSnapshot snapshot, Topic topic, Placement partition, Consumer<Leadership> election)
        throws Refusal;
  }

  public CompletableFuture<Map<TopicPartition, Optional<Refusal>>> elect(
      List<TopicPartition> partitions, boolean isUnclean) {
    return carryOut(
        partitions,
        (snapshot, topic, partition, election) -> {
          election.accept(
              isUnclean ? unclean(snapshot, partition) : preferred(snapshot, partition));
          return partition;
        });
  }

  private static Leadership preferred(ClusterSnapshot snapshot, Placement partition)
      throws Refusal {
    int first = partition.replicas().get(0);
    if (partition.leadership().leader() == first) {
      throw new Refusal(ELECTION_NOT_NEEDED, "The preferred replica already leads.");
    }
    Leadership next = Succession.preferred(snapshot.activeBrokers(), partition);
    if (next.leader() != first) {
      throw new Refusal(
          PREFERRED_LEADER_NOT_AVAILABLE,
          "The preferred replica, on broker " + first + ", is down or not in sync.");
    }
    return next;
  }

  private static Leadership unclean(ClusterSnapshot snapshot, Placement partition) throws Refusal {
    if (partition.leadership().hasLeader()) {
      throw new Refusal(ELECTION_NOT_NEEDED, "The partition has a leader.");
    }
    Set<Integer> active = snapshot.activeBrokers();
    Leadership next = Succession.unclean(active, partition, Succession.among(active, partition, 1));
    if (!next.hasLeader()) {
      throw new Refusal(
          ELIGIBLE_LEADERS_NOT_AVAILABLE,
          "None of the replicas " + partition.replicas() + " is up.");
    }
    return next;
  }

  /** An absent target cancels the move. Those that need no copying have ended when it answers. */
  public CompletableFuture<Map<TopicPartition, Optional<Refusal>>> move(
      Map<TopicPartition, Optional<List<Integer>>> targets, boolean mayChangeCount) {
    return carryOut(
            List.copyOf(targets.keySet()),
            (snapshot, topic, partition, election) -> {
              var target =
                  requireNonNull(targets.get(new TopicPartition(topic.name(), partition.index())));
              if (target.isPresent()) {
                return partition.movingTo(
                    checked(target.get(), snapshot, partition, mayChangeCount));
              }
              if (!partition.isMoving()) {
                throw new Refusal(NO_REASSIGNMENT_IN_PROGRESS, "The partition is not being moved.");
              }
              return partition.movingTo(partition.origin());
            })
        .thenCompose(
            refusals ->
                cluster
                    .await(
                        now -> targets.keySet().stream().noneMatch(name -> isAboutToEnd(name, now)),
                        HOLD_MS)
                    .thenApply(now -> refusals));
  }

  private static boolean isAboutToEnd(TopicPartition name, ClusterSnapshot snapshot) {
    Placement partition = snapshot.partition(name.topic(), name.partition());
    return partition != null
        && partition.isMoving()
        && partition.removing().containsAll(partition.adding());
  }

  private static List<Integer> checked(
      List<Integer> target, ClusterSnapshot snapshot, Placement partition, boolean mayChangeCount)
      throws Refusal {
    if (target.isEmpty()
        || Set.copyOf(target).size() < target.size()
        || !target.stream()
            .allMatch(
                id -> snapshot.brokers().containsKey(id) || partition.replicas().contains(id))) {
      throw new Refusal(
          INVALID_REPLICA_ASSIGNMENT,
          "A partition needs at least one replica, each on a different broker, and a new one on one of "
              + snapshot.brokers().keySet()
              + ".");
    }
    if (!mayChangeCount && target.size() != partition.target().size()) {
      throw new Refusal(
          INVALID_REPLICATION_FACTOR,
          "The request forbids changing the replication factor from %d to %d."
              .formatted(partition.target().size(), target.size()));
    }
    return target;
  }

  private CompletableFuture<Map<TopicPartition, Optional<Refusal>>> carryOut(
      List<TopicPartition> partitions, Job job) {
    return carryOut(partitions, job, new LinkedHashMap<>(), MAX_ATTEMPTS);
  }

  private CompletableFuture<Map<TopicPartition, Optional<Refusal>>> carryOut(
      List<TopicPartition> partitions,
      Job job,
      Map<TopicPartition, Optional<Refusal>> results,
      int attemptsLeft) {
    return cluster
        .change(
            (store, snapshot) -> {
              try {
                if (attemptsLeft == 0) {
                  throw new StoreException("The partitions keep changing", null);
                }
                return attempt(store, snapshot, partitions, job, results);
              } catch (StoreException e) {
                partitions.forEach(name -> results.put(name, Optional.of(Refusal.of(e))));
                return true;
              }
            })
        .thenCompose(
            isDone ->
                isDone
                    ? completedFuture(results)
                    : carryOut(partitions, job, results, attemptsLeft - 1));
  }

  private static boolean attempt(
      MetadataStore store,
      ClusterSnapshot snapshot,
      List<TopicPartition> names,
      Job job,
      Map<TopicPartition, Optional<Refusal>> results) {
    int controllerEpoch = LeadershipNodes.controllerEpoch(store);
    var writes = new WriteBatcher(store, new Write.Check(NodePaths.CLUSTER_ID, Write.ANY_VERSION));
    Map<String, List<Placement>> assignments = new LinkedHashMap<>();
    for (TopicPartition name : names) {
      try {
        Topic topic = snapshot.topic(name.topic());
        Placement partition = snapshot.partition(name.topic(), name.partition());
        if (topic == null || partition == null) {
          throw new Refusal(UNKNOWN_TOPIC_OR_PARTITION, "There is no such partition.");
        }
        Placement next =
            job.plan(
                snapshot,
                topic,
                partition,
                leadership ->
                    writes.add(
                        LeadershipNodes.change(topic, partition, leadership, controllerEpoch)));
        if (!next.equals(partition)) {
          assignments
              .computeIfAbsent(topic.name(), key -> new ArrayList<>(topic.partitions()))
              .set(next.index(), next);
        }
        results.put(name, Optional.empty());
      } catch (Refusal refusal) {
        // An earlier attempt may have got this far.
        boolean isDone =
            refusal.error() == ELECTION_NOT_NEEDED
                || refusal.error() == NO_REASSIGNMENT_IN_PROGRESS;
        results.merge(name, Optional.of(refusal), (earlier, now) -> isDone ? earlier : now);
      }
    }
    assignments.forEach(
        (name, partitions) ->
            writes.add(TopicNodes.assign(requireNonNull(snapshot.topic(name)).with(partitions))));
    return writes.flush();
  }
}
