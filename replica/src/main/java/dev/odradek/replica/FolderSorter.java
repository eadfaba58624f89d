package dev.odradek.replica;

import static java.util.stream.Collectors.toSet;

import dev.odradek.log.store.LogName;
import dev.odradek.log.store.LogStore;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Placement;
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
 * Holds a broker's folders against the metadata when it has been away, in which time the store may
 * even have been restored from a copy. Each topic's turn comes in the first snapshot that says what
 * it is.
 */
final class FolderSorter {
  private static final Logger LOG = LoggerFactory.getLogger(FolderSorter.class);

  private final int brokerId;
  private final LogStore logs;
  private final Consumer<LogName> stopServing;
  private final Consumer<LogName> remover;
  private final Set<String> unsorted = new HashSet<>();
  private final Set<Uuid> released = new HashSet<>();
  private boolean hasReturned;

  FolderSorter(
      int brokerId, LogStore logs, Consumer<LogName> stopServing, Consumer<LogName> remover) {
    this.brokerId = brokerId;
    this.logs = logs;
    this.stopServing = stopServing;
    this.remover = remover;
  }

  void noteReturn(Set<Uuid> releasedTopics) {
    hasReturned = true;
    released.addAll(releasedTopics);
  }

  /** Returns the replicas that it finds out of reach. */
  List<TopicPartition> sort(ClusterSnapshot snapshot) {
    if (hasReturned) {
      hasReturned = false;
      unsorted.addAll(snapshot.topics().keySet());
      unsorted.addAll(snapshot.flaws().keySet());
      logs.stored().forEach(name -> unsorted.add(name.partition().topic()));
    }
    Set<String> due =
        unsorted.stream().filter(name -> !snapshot.flaws().containsKey(name)).collect(toSet());
    if (due.isEmpty()) {
      return List.of();
    }
    unsorted.removeAll(due);
    logs.stored().stream()
        .filter(name -> due.contains(name.partition().topic()))
        .forEach(name -> sort(name, snapshot));
    return due.stream()
        .map(snapshot::topic)
        .filter(Objects::nonNull)
        .flatMap(this::logsOf)
        .filter(logs::isUnreachable)
        .map(LogName::partition)
        .toList();
  }

  private Stream<LogName> logsOf(Topic topic) {
    return topic.partitions().stream()
        .filter(each -> each.replicas().contains(brokerId))
        .map(each -> new LogName(new TopicPartition(topic.name(), each.index()), topic.id()));
  }

  /**
   * Only the metadata's word that a replica is no longer wanted is reason to delete its records.
   */
  private void sort(LogName name, ClusterSnapshot snapshot) {
    String topic = name.partition().topic();
    Placement placement =
        snapshot.idOf(topic).equals(name.topicId())
            ? snapshot.partition(topic, name.partition().partition())
            : null;
    if (placement != null && placement.replicas().contains(brokerId)) {
      return;
    }
    if (snapshot.isDeleting(topic) || released.contains(name.topicId())) {
      remover.accept(name);
    } else {
      stopServing.accept(name);
      try {
        logs.setAside(name, "is of no partition that the cluster has on this broker");
      } catch (IOException e) {
        LOG.error(
            "Could not move the stray folder {} out of the way: {}",
            name.partition(),
            e.toString());
      }
    }
  }
}
