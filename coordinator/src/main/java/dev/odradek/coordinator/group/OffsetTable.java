package dev.odradek.coordinator.group;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One group's committed offsets, packed by topic to save heap. As a map it is read-only, and its
 * values are copies.
 */
final class OffsetTable extends AbstractMap<TopicPartition, OffsetCommitValue> {
  private final Supplier<ClusterSnapshot> cluster;
  private final Map<String, TopicOffsets> byTopic = new HashMap<>(2);
  private int count;
  private long sizeBytes;
  private boolean mayHaveSpareSlots;

  OffsetTable(Supplier<ClusterSnapshot> cluster) {
    this.cluster = cluster;
  }

  long sizeBytes() {
    return sizeBytes;
  }

  /** Returns about how many bytes storing the commits would add. */
  long growthBy(Map<TopicPartition, OffsetCommitValue> commits) {
    Map<String, TopicOffsets> newTopics = new HashMap<>();
    long growthBytes = 0;
    for (Entry<TopicPartition, OffsetCommitValue> each : commits.entrySet()) {
      TopicOffsets offsets = byTopic.get(each.getKey().topic());
      if (offsets == null) {
        offsets =
            newTopics.computeIfAbsent(
                each.getKey().topic(), name -> new TopicOffsets(each.getValue().topicId()));
      }
      growthBytes += offsets.growthBy(each.getKey().partition(), each.getValue());
    }
    return growthBytes + (long) newTopics.size() * TopicOffsets.BASE_BYTES;
  }

  /** Stores the partition's commit, or removes it if {@code commit} is null. */
  void set(TopicPartition partition, @Nullable OffsetCommitValue commit) {
    TopicOffsets offsets = byTopic.get(partition.topic());
    if (offsets != null) {
      sizeBytes -= offsets.sizeBytes();
    } else if (commit != null) {
      offsets = addTopic(partition.topic(), commit.topicId());
    } else {
      return;
    }
    int countBefore = offsets.count();
    if (commit == null) {
      offsets.remove(partition.partition());
    } else {
      offsets.put(partition.partition(), commit);
    }
    count += offsets.count() - countBefore;
    mayHaveSpareSlots |= offsets.count() != countBefore;
    if (offsets.count() == 0) {
      byTopic.remove(partition.topic());
    } else {
      sizeBytes += offsets.sizeBytes();
    }
  }

  /**
   * Adds a topic under the snapshot's instances of its name and id, so that all groups share them.
   * A loaded record brings copies of its own.
   */
  private TopicOffsets addTopic(String name, Uuid id) {
    Topic known = cluster.get().topic(name);
    var offsets = new TopicOffsets(known != null && known.id().equals(id) ? known.id() : id);
    byTopic.put(known == null ? name : known.name(), offsets);
    return offsets;
  }

  void trim() {
    if (mayHaveSpareSlots) {
      byTopic.values().forEach(TopicOffsets::trim);
      mayHaveSpareSlots = false;
    }
  }

  /** Returns true if the condition holds for the topic name and topic id of every commit. */
  boolean allTopicsMatch(BiPredicate<String, Uuid> condition) {
    return byTopic.entrySet().stream()
        .allMatch(
            topic ->
                IntStream.range(0, topic.getValue().hasNoExtras() ? 1 : topic.getValue().count())
                    .allMatch(
                        slot -> condition.test(topic.getKey(), topic.getValue().topicIdAt(slot))));
  }

  @Override
  public @Nullable OffsetCommitValue get(Object key) {
    if (!(key instanceof TopicPartition partition)) {
      return null;
    }
    TopicOffsets offsets = byTopic.get(partition.topic());
    int slot = offsets == null ? -1 : offsets.slotOf(partition.partition());
    return offsets == null || slot < 0 ? null : offsets.commitAt(slot);
  }

  @Override
  public boolean containsKey(Object key) {
    return get(key) != null;
  }

  @Override
  public int size() {
    return count;
  }

  @Override
  public Set<Entry<TopicPartition, OffsetCommitValue>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Entry<TopicPartition, OffsetCommitValue>> iterator() {
        return byTopic.entrySet().stream()
            .flatMap(topic -> entriesOf(topic.getKey(), topic.getValue()))
            .iterator();
      }

      @Override
      public int size() {
        return count;
      }
    };
  }

  private static Stream<Entry<TopicPartition, OffsetCommitValue>> entriesOf(
      String name, TopicOffsets offsets) {
    return IntStream.range(0, offsets.count())
        .mapToObj(
            slot ->
                Map.entry(
                    new TopicPartition(name, offsets.partitionAt(slot)), offsets.commitAt(slot)));
  }
}
