package dev.odradek.metadata.admin;

import static dev.odradek.metadata.admin.TopicSpec.DEFAULT;
import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_PARTITIONS;
import static dev.odradek.protocol.ErrorCode.INVALID_REPLICATION_FACTOR;
import static dev.odradek.protocol.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Placer;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.store.Write;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Checks the topics of one request against the cluster and each other, and places their replicas.
 */
final class TopicPlanner {
  static final int MAX_PARTITIONS_PER_REQUEST = 10_000;
  static final int MAX_PARTITIONS_PER_BROKER = 100_000;

  private final ClusterSnapshot cluster;
  private final TopicPolicy policy;
  private final Placer placer;
  private final List<Integer> brokers;
  private final Supplier<List<Integer>> everRegistered;
  private final Map<String, String> namesByCollisionForm = new HashMap<>();
  private long existingPartitions;
  private long plannedPartitions;
  private long replicaCount;

  TopicPlanner(
      ClusterSnapshot cluster, TopicPolicy policy, Supplier<List<Integer>> everRegistered) {
    this.everRegistered = everRegistered;
    this.cluster = cluster;
    this.policy = policy;
    placer = new Placer(cluster);
    brokers = placer.brokers();
    for (Topic topic : cluster.topics().values()) {
      namesByCollisionForm.put(TopicName.collisionForm(topic.name()), topic.name());
      existingPartitions += topic.partitions().size();
      replicaCount +=
          (long) topic.partitions().size() * topic.partitions().get(0).replicas().size();
    }
  }

  Topic plan(TopicSpec spec) throws Refusal {
    checkName(spec.name());
    try {
      policy.settings().overriddenBy(spec.settings()).checkFor(spec.name());
    } catch (InvalidSettingException e) {
      throw new Refusal(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    List<List<Integer>> replicas = spec.assignment().isEmpty() ? place(spec) : assigned(spec);
    // Without a coordinator's topic, a full cluster could serve no group or transaction.
    if (!Topic.isInternal(spec.name())) {
      checkRoomInCluster(replicas.size(), replicas.get(0).size());
    }
    namesByCollisionForm.put(TopicName.collisionForm(spec.name()), spec.name());
    return plus(new Topic(spec.name(), Uuid.random(), List.of(), spec.settings(), 0), replicas);
  }

  Topic grow(Topic topic, Growth growth) throws Refusal {
    int present = topic.partitions().size();
    if (Topic.isInternal(topic.name())) {
      throw new Refusal(
          INVALID_REQUEST,
          "With more partitions, " + topic.name() + " would look for each group in the wrong one.");
    }
    if (growth.count() <= present) {
      throw new Refusal(
          INVALID_PARTITIONS,
          "Topic '%s' has %d partitions. Their number can only be raised, and %d is not more."
              .formatted(topic.name(), present, growth.count()));
    }
    int more = growth.count() - present;
    int copies = topic.partitions().get(0).target().size();
    List<List<Integer>> assignment = growth.assignment();
    checkRoomInCluster(more, copies);
    if (assignment == null) {
      return plus(topic, place(topic.partitions(), more, copies));
    }
    if (assignment.size() != more) {
      throw new Refusal(
          INVALID_REPLICA_ASSIGNMENT,
          "%d partitions are added, but %d are assigned.".formatted(more, assignment.size()));
    }
    checkRoomInRequest(more);
    for (int i = 0; i < more; i++) {
      checkReplicas(present + i, assignment.get(i), copies);
    }
    return plus(topic, assignment);
  }

  private Topic plus(Topic topic, List<List<Integer>> replicas) {
    List<Placement> partitions = new ArrayList<>(topic.partitions());
    for (List<Integer> each : replicas) {
      partitions.add(
          new Placement(partitions.size(), each, Leadership.UNSTARTED, Write.ANY_VERSION));
    }
    plannedPartitions += replicas.size();
    replicaCount += (long) replicas.size() * replicas.get(0).size();
    return topic.with(partitions);
  }

  private void checkName(String name) throws Refusal {
    Refusal.unlessLegal(name);
    String rival = namesByCollisionForm.get(TopicName.collisionForm(name));
    if (name.equals(rival) || cluster.flaws().containsKey(name)) {
      throw new Refusal(TOPIC_ALREADY_EXISTS, "Topic '" + name + "' already exists.");
    }
    if (cluster.isDeleting(name)) {
      throw new Refusal(TOPIC_ALREADY_EXISTS, "Topic '" + name + "' is still being deleted.");
    }
    if (rival != null) {
      throw new Refusal(
          INVALID_TOPIC_EXCEPTION,
          "Topic '%s' collides with existing topic: %s. Names must differ in more than '.' and '_'."
              .formatted(name, rival));
    }
  }

  private List<List<Integer>> place(TopicSpec spec) throws Refusal {
    int count = spec.partitions() == DEFAULT ? policy.partitions() : spec.partitions();
    int copies =
        spec.replicationFactor() == DEFAULT ? policy.replicationFactor() : spec.replicationFactor();
    return place(List.of(), count, copies);
  }

  private List<List<Integer>> place(List<Placement> present, int count, int copies) throws Refusal {
    // As in Kafka, brokers that are down make up the number, so a cluster of three can lose one.
    List<Integer> absent =
        copies <= brokers.size() || brokers.isEmpty()
            ? List.of()
            : everRegistered.get().stream().filter(id -> !brokers.contains(id)).toList();
    if (copies < 1 || copies > brokers.size() + absent.size()) {
      throw new Refusal(
          INVALID_REPLICATION_FACTOR,
          "The replication factor is %d, but must be from 1 to the number of brokers, %d."
              .formatted(copies, brokers.size() + absent.size()));
    }
    if (count < 1) {
      throw new Refusal(
          INVALID_PARTITIONS, "A topic needs at least 1 partition, not " + count + ".");
    }
    checkRoomInRequest(count);
    return placer.place(present, count, Math.min(copies, brokers.size())).stream()
        .map(live -> Stream.concat(live.stream(), absent.stream()).limit(copies).toList())
        .toList();
  }

  private List<List<Integer>> assigned(TopicSpec spec) throws Refusal {
    if (spec.partitions() != DEFAULT || spec.replicationFactor() != DEFAULT) {
      throw new Refusal(
          INVALID_REQUEST,
          "With an assignment, the partition count and the replication factor must be -1.");
    }
    checkRoomInRequest(spec.assignment().size());
    List<List<Integer>> replicas = new ArrayList<>();
    for (int index = 0; index < spec.assignment().size(); index++) {
      List<Integer> each = spec.assignment().get(index);
      if (each == null) {
        throw new Refusal(
            INVALID_REPLICA_ASSIGNMENT, "Partitions must count up from 0, with no gap.");
      }
      replicas.add(each);
      checkReplicas(index, each, replicas.get(0).size());
    }
    return replicas;
  }

  private void checkReplicas(int index, List<Integer> replicas, int copies) throws Refusal {
    if (replicas.isEmpty()
        || replicas.size() != copies
        || Set.copyOf(replicas).size() != copies
        || !brokers.containsAll(replicas)) {
      throw new Refusal(
          INVALID_REPLICA_ASSIGNMENT,
          "Partition %d needs as many replicas as the others, at least one, each on a different broker of %s."
              .formatted(index, brokers));
    }
  }

  private void checkRoomInRequest(int count) throws Refusal {
    if (plannedPartitions + count > MAX_PARTITIONS_PER_REQUEST) {
      throw new Refusal(
          POLICY_VIOLATION,
          "One request can add at most " + MAX_PARTITIONS_PER_REQUEST + " partitions.");
    }
  }

  private void checkRoomInCluster(int count, int copies) throws Refusal {
    if (existingPartitions + plannedPartitions + count
        > (long) MAX_PARTITIONS_PER_BROKER * brokers.size()) {
      throw new Refusal(
          POLICY_VIOLATION,
          "A cluster holds at most "
              + MAX_PARTITIONS_PER_BROKER
              + " partitions for each broker. Delete some topics.");
    }
    if (replicaCount + (long) count * copies
        > (long) policy.maxReplicasPerBroker() * brokers.size()) {
      throw new Refusal(
          POLICY_VIOLATION,
          "A broker's heap has room for %d replicas. Delete some topics, or raise -Xmx."
              .formatted(policy.maxReplicasPerBroker()));
    }
  }
}
