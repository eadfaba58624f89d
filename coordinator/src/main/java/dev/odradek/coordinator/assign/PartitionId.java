package dev.odradek.coordinator.assign;

import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A partition, named by topic id so that it differs from one of a recreated topic. */
public record PartitionId(Uuid topicId, int index) {
  /** Returns the partitions in a message's list of topics. */
  public static <T> Set<PartitionId> allIn(
      List<T> topics, Function<T, Uuid> id, Function<T, List<Integer>> indexes) {
    Set<PartitionId> all = new LinkedHashSet<>();
    for (T topic : topics) {
      indexes.apply(topic).forEach(index -> all.add(new PartitionId(id.apply(topic), index)));
    }
    return all;
  }

  /** Groups the partitions into a message's list of topics, each with its indexes in order. */
  public static <T> List<T> byTopic(
      Collection<PartitionId> partitions, BiFunction<Uuid, List<Integer>, T> toMessage) {
    Map<Uuid, List<Integer>> indexes = new LinkedHashMap<>();
    partitions.forEach(
        each -> indexes.computeIfAbsent(each.topicId, id -> new ArrayList<>()).add(each.index));
    indexes.values().forEach(Collections::sort);
    return indexes.entrySet().stream()
        .map(each -> toMessage.apply(each.getKey(), each.getValue()))
        .toList();
  }
}
