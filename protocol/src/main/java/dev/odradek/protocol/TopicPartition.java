package dev.odradek.protocol;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One partition of a topic. Its string form is the name of the partition's directory. */
public record TopicPartition(String topic, int partition) {
  public static List<TopicPartition> of(String topic, List<Integer> indexes) {
    return indexes.stream().map(index -> new TopicPartition(topic, index)).toList();
  }

  /**
   * Groups partitions by topic, as requests and responses do, and maps each group to an element.
   */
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

  // A record's generated equals and hashCode are slow to link on first use, which would delay
  // start-up.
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
