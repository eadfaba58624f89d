package dev.odradek.coordinator.streams;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a member is assigned: a task's one active copy, which processes records, or a standby, which
 * only follows its changelogs. Warm-up tasks are never assigned, and one that a member reports or
 * that Kafka stored counts as a standby.
 */
record TaskCopy(Task task, boolean isActive) {

  /** Returns the copies in a message's list of subtopologies. */
  static <T> Stream<TaskCopy> allIn(
      List<T> lists,
      boolean areActive,
      Function<T, String> id,
      Function<T, List<Integer>> partitions) {
    return lists.stream()
        .flatMap(
            list -> partitions.apply(list).stream().map(each -> new Task(id.apply(list), each)))
        .map(task -> new TaskCopy(task, areActive));
  }

  /**
   * Groups the active copies, or the standbys, into a message's list of subtopologies, in order.
   */
  static <T> List<T> bySubtopology(
      Collection<TaskCopy> copies,
      boolean areActive,
      BiFunction<String, List<Integer>, T> toMessage) {
    Map<String, List<Integer>> partitions = new LinkedHashMap<>();
    copies.stream()
        .filter(copy -> copy.isActive == areActive)
        .map(TaskCopy::task)
        .sorted()
        .forEach(
            task ->
                partitions
                    .computeIfAbsent(task.subtopologyId(), id -> new ArrayList<>())
                    .add(task.partition()));
    return partitions.entrySet().stream()
        .map(each -> toMessage.apply(each.getKey(), each.getValue()))
        .toList();
  }
}
