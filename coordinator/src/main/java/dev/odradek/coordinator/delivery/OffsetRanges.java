package dev.odradek.coordinator.delivery;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A value for each offset, kept as ranges. Neighbours with equal values are always one range. */
final class OffsetRanges<V> {
  record Range<V>(long first, long last, V value) {
    long size() {
      return last - first + 1;
    }
  }

  private final NavigableMap<Long, Range<V>> byFirst = new TreeMap<>();

  int size() {
    return byFirst.size();
  }

  Collection<Range<V>> all() {
    return byFirst.values();
  }

  /** Returns the parts of the ranges that lie between the offsets. */
  List<Range<V>> between(long first, long last) {
    if (first > last) {
      return List.of();
    }
    List<Range<V>> found = new ArrayList<>(2);
    for (Range<V> range :
        byFirst
            .subMap(requireNonNullElse(byFirst.floorKey(first), first), true, last, true)
            .values()) {
      if (range.last >= first) {
        found.add(
            new Range<>(Math.max(first, range.first), Math.min(last, range.last), range.value));
      }
    }
    return found;
  }

  /** Changes the values between the offsets. Offsets that have no value are left without one. */
  void update(long first, long last, UnaryOperator<V> change) {
    for (Range<V> range : between(first, last)) {
      V next = change.apply(range.value);
      if (!next.equals(range.value)) {
        put(range.first, range.last, next);
      }
    }
  }

  void put(long first, long last, V value) {
    splitAt(first);
    splitAt(last + 1);
    byFirst.subMap(first, true, last, true).clear();
    Map.Entry<Long, Range<V>> before = byFirst.lowerEntry(first);
    Range<V> after = byFirst.get(last + 1);
    boolean joinsBefore =
        before != null
            && before.getValue().last == first - 1
            && before.getValue().value.equals(value);
    boolean joinsAfter =
        after != null && after.value.equals(value) && byFirst.remove(last + 1, after);
    long from = before != null && joinsBefore ? before.getKey() : first;
    byFirst.put(from, new Range<>(from, after != null && joinsAfter ? after.last : last, value));
  }

  void removeBelow(long offset) {
    splitAt(offset);
    byFirst.headMap(offset).clear();
  }

  /**
   * Returns the first offset from {@code offset} on that has no value, or one that fails the test.
   */
  long endOfRun(long offset, Predicate<V> test) {
    long end = offset;
    for (Range<V> range :
        byFirst.tailMap(requireNonNullElse(byFirst.floorKey(offset), offset)).values()) {
      if (range.last >= end) {
        if (range.first > end || !test.test(range.value)) {
          break;
        }
        end = range.last + 1;
      }
    }
    return end;
  }

  private void splitAt(long offset) {
    Map.Entry<Long, Range<V>> entry = byFirst.lowerEntry(offset);
    if (entry != null && entry.getValue().last >= offset) {
      Range<V> range = entry.getValue();
      byFirst.put(range.first, new Range<>(range.first, offset - 1, range.value));
      byFirst.put(offset, new Range<>(offset, range.last, range.value));
    }
  }
}
