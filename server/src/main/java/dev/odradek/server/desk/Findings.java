package dev.odradek.server.desk;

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
public record Findings(
    List<ShownRecord> records, List<Position> next, List<Integer> unfinished, long scannedRecords) {
  /**
   * Keeps the first or the last {@code limit} records. Those that are dropped from the end are
   * found again next time.
   */
  public static Findings merge(List<Findings> parts, int limit, boolean keepsLast) {
    List<ShownRecord> kept = List.of();
    Map<Integer, Long> next = new TreeMap<>();
    Set<Integer> unfinished = new TreeSet<>();
    for (Findings part : parts) {
      part.next.forEach(position -> next.put(position.partition(), position.offset()));
      unfinished.addAll(part.unfinished);
      List<ShownRecord> all = interleave(kept, part.records);
      int count = Math.min(limit, all.size());
      kept = keepsLast ? all.subList(all.size() - count, all.size()) : all.subList(0, count);
      for (ShownRecord dropped :
          keepsLast ? List.<ShownRecord>of() : all.subList(count, all.size())) {
        next.merge(dropped.partition(), dropped.offset(), Math::min);
        unfinished.add(dropped.partition());
      }
    }
    return new Findings(
        List.copyOf(kept),
        next.entrySet().stream().map(each -> new Position(each.getKey(), each.getValue())).toList(),
        List.copyOf(unfinished),
        parts.stream().mapToLong(Findings::scannedRecords).sum());
  }

  /** No sort would do, as a partition's times may go back. */
  private static List<ShownRecord> interleave(List<ShownRecord> ones, List<ShownRecord> others) {
    List<ShownRecord> all = new ArrayList<>();
    int one = 0;
    int other = 0;
    while (one < ones.size() || other < others.size()) {
      boolean takesOne =
          other == others.size()
              || (one < ones.size() && ones.get(one).timestamp() <= others.get(other).timestamp());
      all.add(takesOne ? ones.get(one++) : others.get(other++));
    }
    return all;
  }
}
