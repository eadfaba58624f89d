package dev.odradek.server.console.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Records from several partitions, and where each partition's search is to go on.
 *
 * @param records by time, but each partition's in their own order
 * @param unfinished the partitions that have more to be looked at
 */
public record RecordSearchResult(
    List<RecordDetail> records,
    List<PartitionOffset> next,
    List<Integer> unfinished,
    long scannedRecords) {
  /**
   * Keeps the first or the last {@code limit} records. Those that are dropped from the end are
   * found again next time.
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

  /** No sort would do, as a partition's times may go back. */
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
