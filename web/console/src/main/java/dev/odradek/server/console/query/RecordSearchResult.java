package dev.odradek.server.console.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Records from several partitions, and the offset at which to continue in each.
 *
 * @param records ordered by timestamp, except that the records of one partition stay in offset
 *     order
 * @param unfinished the partitions that have more records to scan
 */
public record RecordSearchResult(
    List<RecordDetail> records,
    List<PartitionOffset> next,
    List<Integer> unfinished,
    long scannedRecords) {
  /**
   * Merges results, and keeps the first or the last {@code limit} records. When it keeps the first,
   * it moves {@code next} back so that the next page finds the dropped ones again.
   */
  public static RecordSearchResult merge(
      List<RecordSearchResult> parts, int limit, boolean keepsLast) {
    List<RecordDetail> kept = List.of();
    Map<Integer, Long> next = new TreeMap<>();
    Set<Integer> unfinished = new TreeSet<>();
    for (RecordSearchResult part : parts) {
      part.next.forEach(position -> next.put(position.partition(), position.offset()));
      unfinished.addAll(part.unfinished);
      List<RecordDetail> all = interleave(kept, part.records);
      int count = Math.min(limit, all.size());
      kept = keepsLast ? all.subList(all.size() - count, all.size()) : all.subList(0, count);
      for (RecordDetail dropped :
          keepsLast ? List.<RecordDetail>of() : all.subList(count, all.size())) {
        next.merge(dropped.partition(), dropped.offset(), Math::min);
        unfinished.add(dropped.partition());
      }
    }
    return new RecordSearchResult(
        List.copyOf(kept),
        next.entrySet().stream()
            .map(each -> new PartitionOffset(each.getKey(), each.getValue()))
            .toList(),
        List.copyOf(unfinished),
        parts.stream().mapToLong(RecordSearchResult::scannedRecords).sum());
  }

  /**
   * Merges two lists by timestamp. Sorting would break a partition's offset order, because its
   * timestamps can decrease.
   */
  private static List<RecordDetail> interleave(List<RecordDetail> left, List<RecordDetail> right) {
    List<RecordDetail> all = new ArrayList<>();
    int leftIndex = 0;
    int rightIndex = 0;
    while (leftIndex < left.size() || rightIndex < right.size()) {
      boolean takesLeft =
          rightIndex == right.size()
              || (leftIndex < left.size()
                  && left.get(leftIndex).timestamp() <= right.get(rightIndex).timestamp());
      all.add(takesLeft ? left.get(leftIndex++) : right.get(rightIndex++));
    }
    return all;
  }
}
