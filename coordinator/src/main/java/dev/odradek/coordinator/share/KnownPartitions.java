package dev.odradek.coordinator.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue.TopicPartitionsInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The partitions for which a share group may have delivery state, which is deleted with the group.
 *
 * <p>A partition's state is made at its first fetch. But a partition that is added to a topic of
 * the group must start at offset 0, whatever {@code share.auto.offset.reset} says, or its first
 * records would be skipped. Such a partition is initializing, and is not assigned, until that has
 * been stored.
 */
record KnownPartitions(Map<Uuid, KnownTopic> topics) {
  static final KnownPartitions NONE = new KnownPartitions(Map.of());
  private static final int TOPIC_BYTES = 150;

  /**
   * The partitions below {@code readyCount} are initialized, and the rest up to {@code count}
   * initializing.
   */
  record KnownTopic(String name, int readyCount, int count) {}

  static KnownPartitions of(ShareGroupStatePartitionMetadataValue stored) {
    Map<Uuid, KnownTopic> topics = new LinkedHashMap<>();
    for (TopicPartitionsInfo each : stored.initializedTopics()) {
      topics.put(each.topicId(), new KnownTopic(each.topicName(), countOf(each), countOf(each)));
    }
    for (TopicPartitionsInfo each : stored.initializingTopics()) {
      KnownTopic ready = topics.getOrDefault(each.topicId(), new KnownTopic("", countOf(each), 0));
      topics.put(
          each.topicId(),
          new KnownTopic(
              each.topicName(), ready.readyCount(), Math.max(ready.count(), countOf(each))));
    }
    return new KnownPartitions(topics);
  }

  private static int countOf(TopicPartitionsInfo topic) {
    return topic.partitions().stream().mapToInt(index -> index + 1).max().orElse(0);
  }

  ShareGroupStatePartitionMetadataValue toStored() {
    List<TopicPartitionsInfo> initialized = new ArrayList<>();
    List<TopicPartitionsInfo> initializing = new ArrayList<>();
    topics.forEach(
        (id, topic) -> {
          initialized.add(info(id, topic.name(), 0, topic.readyCount()));
          if (topic.readyCount() < topic.count()) {
            initializing.add(info(id, topic.name(), topic.readyCount(), topic.count()));
          }
        });
    return new ShareGroupStatePartitionMetadataValue()
        .initializedTopics(initialized)
        .initializingTopics(initializing);
  }

  private static TopicPartitionsInfo info(Uuid id, String name, int from, int until) {
    return new TopicPartitionsInfo()
        .topicId(id)
        .topicName(name)
        .partitions(IntStream.range(from, until).boxed().toList());
  }

  /** Adds new topics as initialized, and new partitions of known topics as initializing. */
  KnownPartitions with(Collection<Topic> current) {
    Map<Uuid, KnownTopic> next = new LinkedHashMap<>(topics);
    for (Topic topic : current) {
      int count = topic.partitions().size();
      next.merge(
          topic.id(),
          new KnownTopic(topic.name(), count, count),
          (known, added) ->
              new KnownTopic(known.name(), known.readyCount(), Math.max(count, known.count())));
    }
    return new KnownPartitions(next);
  }

  KnownPartitions withInitialized(Set<PartitionId> initialized) {
    Map<Uuid, KnownTopic> next = new LinkedHashMap<>(topics);
    next.replaceAll(
        (id, topic) -> {
          int ready = topic.readyCount();
          while (ready < topic.count() && initialized.contains(new PartitionId(id, ready))) {
            ready++;
          }
          return new KnownTopic(topic.name(), ready, topic.count());
        });
    return new KnownPartitions(next);
  }

  KnownPartitions without(Predicate<Uuid> isRemoved) {
    Map<Uuid, KnownTopic> next = new LinkedHashMap<>(topics);
    next.keySet().removeIf(isRemoved);
    return new KnownPartitions(next);
  }

  int readyCountOf(Uuid topicId) {
    KnownTopic topic = topics.get(topicId);
    return topic == null ? 0 : topic.readyCount();
  }

  List<PartitionId> initializing() {
    List<PartitionId> partitions = new ArrayList<>(0);
    topics.forEach(
        (id, topic) ->
            IntStream.range(topic.readyCount(), topic.count())
                .forEach(index -> partitions.add(new PartitionId(id, index))));
    return partitions;
  }

  long sizeBytes() {
    return topics.values().stream()
        .mapToLong(topic -> TOPIC_BYTES + HeapSizes.of(topic.name()))
        .sum();
  }
}
