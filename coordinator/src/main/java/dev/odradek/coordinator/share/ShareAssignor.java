package dev.odradek.coordinator.share;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Assigns partitions to a share group's members, as Kafka's assignor "simple" aims to. Topics that
 * have the same subscribers are one pool. In a pool, every partition gets a member and every member
 * a partition, as evenly as possible and with the fewest moves. So members share a partition only
 * if they outnumber the partitions.
 */
final class ShareAssignor {
  private ShareAssignor() {}

  /**
   * Returns each member's target. {@code partitionsOf} gives the partitions that a topic has ready.
   */
  static Map<ShareGroupMember, Set<PartitionId>> assign(
      Collection<ShareGroupMember> members, Function<String, List<PartitionId>> partitionsOf) {
    Map<String, List<ShareGroupMember>> subscribers = new TreeMap<>();
    Map<ShareGroupMember, Set<PartitionId>> targets = new LinkedHashMap<>();
    for (ShareGroupMember member : members) {
      targets.put(member, new LinkedHashSet<>());
      member
          .topics()
          .forEach(
              topic -> subscribers.computeIfAbsent(topic, name -> new ArrayList<>()).add(member));
    }
    Map<List<ShareGroupMember>, List<PartitionId>> pools = new LinkedHashMap<>();
    subscribers.forEach(
        (topic, each) ->
            pools
                .computeIfAbsent(each, key -> new ArrayList<>())
                .addAll(partitionsOf.apply(topic)));
    BiConsumer<PartitionId, ShareGroupMember> assign =
        (partition, member) -> requireNonNull(targets.get(member)).add(partition);
    pools.forEach(
        (pooled, partitions) -> {
          if (partitions.size() >= pooled.size()) {
            Map<PartitionId, List<ShareGroupMember>> owners = new HashMap<>();
            pooled.forEach(
                member ->
                    member.target.forEach(
                        partition ->
                            owners
                                .computeIfAbsent(partition, key -> new ArrayList<>(1))
                                .add(member)));
            spread(
                partitions, pooled, partition -> owners.getOrDefault(partition, List.of()), assign);
          } else if (!partitions.isEmpty()) {
            spread(
                pooled,
                partitions,
                member -> member.target,
                (member, partition) -> assign.accept(partition, member));
          }
        });
    return targets;
  }

  /**
   * Puts each item in one place, where possible one that it had, so that the places' counts differ
   * by one at most.
   */
  private static <I, P> void spread(
      List<I> items,
      List<P> places,
      Function<I, Collection<P>> placesBefore,
      BiConsumer<I, P> put) {
    Map<P, Integer> counts = new HashMap<>();
    places.forEach(place -> counts.put(place, 0));
    List<I> unplaced = new ArrayList<>(items);
    int evenCount = items.size() / places.size();
    // The first round fills every place to the even count, and the second spreads the remainder.
    for (int limit : new int[] {evenCount, evenCount + 1}) {
      int reserved = limit == evenCount ? items.size() % places.size() : 0;
      Set<I> placed = new HashSet<>();
      Predicate<P> hasRoom = place -> counts.getOrDefault(place, limit) < limit;
      BiConsumer<I, P> place =
          (item, to) -> {
            counts.merge(to, 1, Integer::sum);
            placed.add(item);
            put.accept(item, to);
          };
      unplaced.forEach(
          item ->
              placesBefore.apply(item).stream()
                  .filter(hasRoom)
                  .findFirst()
                  .ifPresent(to -> place.accept(item, to)));
      unplaced.removeAll(placed);
      // An item whose old place could still take it in the second round is moved last.
      Deque<I> movers = new ArrayDeque<>();
      Set<P> kept = new HashSet<>();
      for (I item : unplaced) {
        if (kept.size() < reserved
            && placesBefore.apply(item).stream().filter(counts::containsKey).anyMatch(kept::add)) {
          continue;
        }
        movers.add(item);
      }
      for (P to : places) {
        while (hasRoom.test(to) && !movers.isEmpty()) {
          place.accept(movers.remove(), to);
        }
      }
      unplaced.removeAll(placed);
    }
  }
}
