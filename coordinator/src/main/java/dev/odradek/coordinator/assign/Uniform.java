package dev.odradek.coordinator.assign;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.Assignor.Offer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Makes loads as even as the subscriptions allow, and within that moves as few partitions as it
 * can.
 *
 * <p>Partitions that have the same subscribers are interchangeable, and form a pool. {@link Shares}
 * decides how many of each pool a member gets, and this class which ones.
 */
final class Uniform implements Assignor {
  /** What one member had of a pool. */
  private record Stake(Shares.Share share, List<PartitionId> had) {}

  private record Pool(List<Stake> stakes, Deque<PartitionId> free) {}

  @Override
  public List<Set<PartitionId>> assign(List<Offer> offers, List<Set<PartitionId>> before) {
    Map<PartitionId, Integer> owners = new HashMap<>();
    for (int member = 0; member < before.size(); member++) {
      for (PartitionId partition : before.get(member)) {
        owners.put(partition, member);
      }
    }
    var shares = new Shares(before.size());
    List<Pool> pools = new ArrayList<>();
    bySubscribers(offers)
        .forEach(
            (subscribers, partitions) -> pools.add(pool(subscribers, partitions, owners, shares)));
    shares.settle();
    List<Set<PartitionId>> after = Assignor.nothingFor(before.size());
    pools.forEach(pool -> handOut(pool, after));
    return after;
  }

  private static Map<List<Integer>, List<PartitionId>> bySubscribers(List<Offer> offers) {
    Map<List<Integer>, List<PartitionId>> pools = new LinkedHashMap<>();
    for (Offer offer : offers) {
      List<PartitionId> pool = pools.computeIfAbsent(offer.subscribers(), key -> new ArrayList<>());
      IntStream.range(0, offer.partitions())
          .forEach(index -> pool.add(new PartitionId(offer.topicId(), index)));
    }
    // Any run of them is then a mix of topics, and a busy topic does not land on one member.
    pools.values().forEach(pool -> pool.sort(comparingInt(PartitionId::index)));
    return pools;
  }

  private static Pool pool(
      List<Integer> subscribers,
      List<PartitionId> partitions,
      Map<PartitionId, Integer> owners,
      Shares shares) {
    Map<Integer, List<PartitionId>> had = new LinkedHashMap<>();
    subscribers.forEach(member -> had.put(member, new ArrayList<>(0)));
    Deque<PartitionId> free = new ArrayDeque<>();
    for (PartitionId partition : partitions) {
      Collection<PartitionId> home = had.get(owners.get(partition));
      requireNonNullElse(home, free).add(partition);
    }
    int pool = shares.addPool(partitions.size());
    List<Stake> stakes = new ArrayList<>();
    had.forEach(
        (member, own) -> stakes.add(new Stake(shares.addShare(pool, member, own.size()), own)));
    return new Pool(stakes, free);
  }

  private static void handOut(Pool pool, List<Set<PartitionId>> after) {
    for (Stake stake : pool.stakes()) {
      int kept = Math.min(stake.share().count, stake.had().size());
      after.get(stake.share().member).addAll(stake.had().subList(0, kept));
      pool.free().addAll(stake.had().subList(kept, stake.had().size()));
    }
    for (Stake stake : pool.stakes()) {
      for (int count = stake.had().size(); count < stake.share().count; count++) {
        after.get(stake.share().member).add(pool.free().remove());
      }
    }
  }
}
