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
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.ReplicaPlacer;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Validates the topics of one request against the cluster and each other, and places their
 * replicas.
 */
final class TopicPlanner {
  static final int MAX_PARTITIONS_PER_REQUEST = 10_000;
  static final int MAX_PARTITIONS_PER_BROKER = 100_000;

  private final ClusterSnapshot cluster;
  private final TopicCreationConfig config;
  private final ReplicaPlacer placer;
  private final List<Integer> brokers;
  private final Supplier<List<Integer>> everRegistered;
  private final Map<String, String> namesByCollisionForm = new HashMap<>();
  private long existingPartitions;
  private long plannedPartitions;
  private long replicaCount;

  TopicPlanner(
      ClusterSnapshot cluster, TopicCreationConfig config, Supplier<List<Integer>> everRegistered) {
    this.everRegistered = everRegistered;
    this.cluster = cluster;
    this.config = config;
    placer = new ReplicaPlacer(cluster);
    brokers = placer.brokers();
    for (Topic topic : cluster.topics().values()) {
      namesByCollisionForm.put(TopicName.collisionForm(topic.name()), topic.name());
      existingPartitions += topic.partitions().size();
      replicaCount +=
          (long) topic.partitions().size() * topic.partitions().get(0).replicas().size();
    }
  }

  Topic planTopic(TopicSpec spec) throws ApiException {
    checkName(spec.name());
    try {
      config.currentDefaults().overriddenBy(spec.configs()).checkFor(spec.name());
    } catch (ConfigException e) {
      throw new ApiException(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    List<List<Integer>> replicas =
        spec.assignment().isEmpty() ? place(spec) : validatedAssignment(spec);
    // Internal topics are exempt, or a full cluster could serve no group or transaction.
    if (!Topic.isInternal(spec.name())) {
      checkClusterLimits(replicas.size(), replicas.get(0).size());
    }
    namesByCollisionForm.put(TopicName.collisionForm(spec.name()), spec.name());
    return withAddedPartitions(
        new Topic(spec.name(), Uuid.random(), List.of(), spec.configs(), 0), replicas);
  }

  Topic planPartitions(Topic topic, NewPartitions newPartitions) throws ApiException {
    int existing = topic.partitions().size();
    if (Topic.isInternal(topic.name())) {
      throw new ApiException(
          INVALID_REQUEST,
          "With more partitions, " + topic.name() + " would look for each group in the wrong one.");
    }
    if (newPartitions.totalCount() <= existing) {
      throw new ApiException(
          INVALID_PARTITIONS,
          "Topic '%s' has %d partitions. Their number can only be raised, and %d is not more."
              .formatted(topic.name(), existing, newPartitions.totalCount()));
    }
    int addedCount = newPartitions.totalCount() - existing;
    int replicationFactor = topic.partitions().get(0).targetReplicas().size();
    List<List<Integer>> assignment = newPartitions.assignment();
    checkClusterLimits(addedCount, replicationFactor);
    if (assignment == null) {
      return withAddedPartitions(topic, place(topic.partitions(), addedCount, replicationFactor));
    }
    if (assignment.size() != addedCount) {
      throw new ApiException(
          INVALID_REPLICA_ASSIGNMENT,
          "%d partitions are added, but %d are assigned.".formatted(addedCount, assignment.size()));
    }
    checkRequestLimit(addedCount);
    for (int i = 0; i < addedCount; i++) {
      checkReplicas(existing + i, assignment.get(i), replicationFactor);
    }
    return withAddedPartitions(topic, assignment);
  }

  private Topic withAddedPartitions(Topic topic, List<List<Integer>> replicas) {
    List<PartitionRegistration> partitions = new ArrayList<>(topic.partitions());
    for (List<Integer> each : replicas) {
      partitions.add(
          new PartitionRegistration(
              partitions.size(), each, LeaderAndIsr.UNINITIALIZED, ZNodeOp.ANY_VERSION));
    }
    plannedPartitions += replicas.size();
    replicaCount += (long) replicas.size() * replicas.get(0).size();
    return topic.withPartitions(partitions);
  }

  private void checkName(String name) throws ApiException {
    ApiException.requireLegalTopicName(name);
    String colliding = namesByCollisionForm.get(TopicName.collisionForm(name));
    if (name.equals(colliding) || cluster.metadataErrors().containsKey(name)) {
      throw new ApiException(TOPIC_ALREADY_EXISTS, "Topic '" + name + "' already exists.");
    }
    if (cluster.isDeleting(name)) {
      throw new ApiException(TOPIC_ALREADY_EXISTS, "Topic '" + name + "' is still being deleted.");
    }
    if (colliding != null) {
      throw new ApiException(
          INVALID_TOPIC_EXCEPTION,
          "Topic '%s' collides with existing topic: %s. Names must differ in more than '.' and '_'."
              .formatted(name, colliding));
    }
  }

  private List<List<Integer>> place(TopicSpec spec) throws ApiException {
    int count = spec.partitions() == DEFAULT ? config.partitions() : spec.partitions();
    int replicationFactor =
        spec.replicationFactor() == DEFAULT ? config.replicationFactor() : spec.replicationFactor();
    return place(List.of(), count, replicationFactor);
  }

  private List<List<Integer>> place(
      List<PartitionRegistration> existing, int count, int replicationFactor) throws ApiException {
    // As in Kafka, brokers that are down take the replicas that live ones cannot, so a cluster of
    // three can create topics with one broker down.
    List<Integer> downBrokers =
        replicationFactor <= brokers.size() || brokers.isEmpty()
            ? List.of()
            : everRegistered.get().stream().filter(id -> !brokers.contains(id)).toList();
    if (replicationFactor < 1 || replicationFactor > brokers.size() + downBrokers.size()) {
      throw new ApiException(
          INVALID_REPLICATION_FACTOR,
          "The replication factor is %d, but must be from 1 to the number of brokers, %d."
              .formatted(replicationFactor, brokers.size() + downBrokers.size()));
    }
    if (count < 1) {
      throw new ApiException(
          INVALID_PARTITIONS, "A topic needs at least 1 partition, not " + count + ".");
    }
    checkRequestLimit(count);
    return placer.place(existing, count, Math.min(replicationFactor, brokers.size())).stream()
        .map(
            live ->
                Stream.concat(live.stream(), downBrokers.stream())
                    .limit(replicationFactor)
                    .toList())
        .toList();
  }

  private List<List<Integer>> validatedAssignment(TopicSpec spec) throws ApiException {
    if (spec.partitions() != DEFAULT || spec.replicationFactor() != DEFAULT) {
      throw new ApiException(
          INVALID_REQUEST,
          "With an assignment, the partition count and the replication factor must be -1.");
    }
    checkRequestLimit(spec.assignment().size());
    List<List<Integer>> replicas = new ArrayList<>();
    for (int index = 0; index < spec.assignment().size(); index++) {
      List<Integer> each = spec.assignment().get(index);
      if (each == null) {
        throw new ApiException(
            INVALID_REPLICA_ASSIGNMENT, "Partitions must count up from 0, with no gap.");
      }
      replicas.add(each);
      checkReplicas(index, each, replicas.get(0).size());
    }
    return replicas;
  }

  private void checkReplicas(int index, List<Integer> replicas, int replicationFactor)
      throws ApiException {
    if (replicas.isEmpty()
        || replicas.size() != replicationFactor
        || Set.copyOf(replicas).size() != replicationFactor
        || !brokers.containsAll(replicas)) {
      throw new ApiException(
          INVALID_REPLICA_ASSIGNMENT,
          "Partition %d needs as many replicas as the others, at least one, each on a different broker of %s."
              .formatted(index, brokers));
    }
  }

  private void checkRequestLimit(int count) throws ApiException {
    if (plannedPartitions + count > MAX_PARTITIONS_PER_REQUEST) {
      throw new ApiException(
          POLICY_VIOLATION,
          "One request can add at most " + MAX_PARTITIONS_PER_REQUEST + " partitions.");
    }
  }

  private void checkClusterLimits(int count, int replicationFactor) throws ApiException {
    if (existingPartitions + plannedPartitions + count
        > (long) MAX_PARTITIONS_PER_BROKER * brokers.size()) {
      throw new ApiException(
          POLICY_VIOLATION,
          "A cluster holds at most "
              + MAX_PARTITIONS_PER_BROKER
              + " partitions for each broker. Delete some topics.");
    }
    if (replicaCount + (long) count * replicationFactor
        > (long) config.maxReplicasPerBroker() * brokers.size()) {
      throw new ApiException(
          POLICY_VIOLATION,
          "A broker's heap has room for %d replicas. Delete some topics, or raise -Xmx."
              .formatted(config.maxReplicasPerBroker()));
    }
  }
}
