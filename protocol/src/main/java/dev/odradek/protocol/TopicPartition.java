package dev.odradek.protocol;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One partition of a topic. It prints as the name of the partition's folder. */
public record TopicPartition(String topic, int partition) {
  public static List<TopicPartition> of(String topic, List<Integer> indexes) {
    return indexes.stream().map(index -> new TopicPartition(topic, index)).toList();
  }

  /** Gives each topic with its indexes the form that a message has for them. */
  public static <T> List<T> byTopic(
      Collection<TopicPartition> partitions, BiFunction<String, List<Integer>, T> toElement) {
    Map<String, List<Integer>> indexes = new LinkedHashMap<>();
    partitions.forEach(
        each ->
            indexes.computeIfAbsent(each.topic, topic -> new ArrayList<>()).add(each.partition));
    return indexes.entrySet().stream()
        .map(each -> toElement.apply(each.getKey(), each.getValue()))
        .toList();
  }

  // Written out, because a record's own equals and hashCode take long to link on first use.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TopicPartition that
        && partition == that.partition
        && topic.equals(that.topic);
  }

  @Override
  public int hashCode() {
    return 8191 * topic.hashCode() + partition;
  }

  @Override
  public String toString() {
    return topic + "-" + partition;
  }
}
