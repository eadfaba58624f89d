package dev.odradek.replica;

import static java.util.stream.Collectors.toSet;

import dev.odradek.log.store.LogManager;
import dev.odradek.log.store.TopicIdPartition;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the logs on disk with the metadata after each registration, and deletes or sets aside
 * those that do not belong on this broker. While the broker was unregistered, topics may have been
 * deleted or reassigned, and the metadata may even have been restored from a backup. Each topic is
 * checked in the first snapshot in which its metadata is usable.
 */
final class StrayLogReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(StrayLogReconciler.class);

  private final int brokerId;
  private final LogManager logs;
  private final Consumer<TopicIdPartition> stopServing;
  private final Consumer<TopicIdPartition> deleteLog;
  private final Set<String> uncheckedTopics = new HashSet<>();
  private final Set<Uuid> leftoverTopicIds = new HashSet<>();
  private boolean hasJustRegistered;

  StrayLogReconciler(
      int brokerId,
      LogManager logs,
      Consumer<TopicIdPartition> stopServing,
      Consumer<TopicIdPartition> deleteLog) {
    this.brokerId = brokerId;
    this.logs = logs;
    this.stopServing = stopServing;
    this.deleteLog = deleteLog;
  }

  void onRegistered(Set<Uuid> leftovers) {
    hasJustRegistered = true;
    leftoverTopicIds.addAll(leftovers);
  }

  /** Checks the topics that are due, and returns their replicas whose logs cannot be reached. */
  List<TopicPartition> reconcile(ClusterSnapshot snapshot) {
    if (hasJustRegistered) {
      hasJustRegistered = false;
      uncheckedTopics.addAll(snapshot.topics().keySet());
      uncheckedTopics.addAll(snapshot.metadataErrors().keySet());
      logs.stored().forEach(name -> uncheckedTopics.add(name.partition().topic()));
    }
    Set<String> due =
        uncheckedTopics.stream()
            .filter(name -> !snapshot.metadataErrors().containsKey(name))
            .collect(toSet());
    if (due.isEmpty()) {
      return List.of();
    }
    uncheckedTopics.removeAll(due);
    logs.stored().stream()
        .filter(name -> due.contains(name.partition().topic()))
        .forEach(name -> reconcile(name, snapshot));
    return due.stream()
        .map(snapshot::topic)
        .filter(Objects::nonNull)
        .flatMap(this::logsOf)
        .filter(logs::isUnreachable)
        .map(TopicIdPartition::partition)
        .toList();
  }

  private Stream<TopicIdPartition> logsOf(Topic topic) {
    return topic.partitions().stream()
        .filter(each -> each.replicas().contains(brokerId))
        .map(
            each ->
                new TopicIdPartition(new TopicPartition(topic.name(), each.index()), topic.id()));
  }

  /**
   * Deletes a stray log only if the metadata says that it was deleted or reassigned. Any other is
   * set aside, because the metadata may be wrong.
   */
  private void reconcile(TopicIdPartition name, ClusterSnapshot snapshot) {
    String topic = name.partition().topic();
    PartitionRegistration partitionRegistration =
        snapshot.topicId(topic).equals(name.topicId())
            ? snapshot.partition(topic, name.partition().partition())
            : null;
    if (partitionRegistration != null && partitionRegistration.replicas().contains(brokerId)) {
      return;
    }
    if (snapshot.isDeleting(topic) || leftoverTopicIds.contains(name.topicId())) {
      deleteLog.accept(name);
    } else {
      stopServing.accept(name);
      try {
        logs.setAside(name, "is of no partition that the cluster has on this broker");
      } catch (IOException e) {
        LOG.error(
            "Could not move the stray directory {} out of the way: {}",
            name.partition(),
            e.toString());
      }
    }
  }
}
