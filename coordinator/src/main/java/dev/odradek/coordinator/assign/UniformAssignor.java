package dev.odradek.coordinator.assign;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.Assignor.AssignableTopic;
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
 * Makes the members' loads as even as their subscriptions allow, and within that moves as few
 * partitions as it can.
 *
 * <p>Partitions that have the same subscribers are interchangeable, and form a pool. {@link
 * MinCostFlow} decides how many of each pool a member gets, and this class decides which ones.
 */
final class UniformAssignor implements Assignor {
  /** A member's share of a pool, and the partitions of that pool in its current target. */
  private record MemberShare(MinCostFlow.Share share, List<PartitionId> owned) {}

  private record Pool(List<MemberShare> memberShares, Deque<PartitionId> free) {}

  @Override
  public List<Set<PartitionId>> assign(
      List<AssignableTopic> topics, List<Set<PartitionId>> current) {
    Map<PartitionId, Integer> owners = new HashMap<>();
    for (int member = 0; member < current.size(); member++) {
      for (PartitionId partition : current.get(member)) {
        owners.put(partition, member);
      }
    }
    var flow = new MinCostFlow(current.size());
    List<Pool> pools = new ArrayList<>();
    bySubscribers(topics)
        .forEach(
            (subscribers, partitions) -> pools.add(pool(subscribers, partitions, owners, flow)));
    flow.solve();
    List<Set<PartitionId>> target = Assignor.emptyAssignments(current.size());
    pools.forEach(pool -> assignPool(pool, target));
    return target;
  }

  private static Map<List<Integer>, List<PartitionId>> bySubscribers(List<AssignableTopic> topics) {
    Map<List<Integer>, List<PartitionId>> pools = new LinkedHashMap<>();
    for (AssignableTopic topic : topics) {
      List<PartitionId> pool = pools.computeIfAbsent(topic.subscribers(), key -> new ArrayList<>());
      IntStream.range(0, topic.partitions())
          .forEach(index -> pool.add(new PartitionId(topic.topicId(), index)));
    }
    // Sorting by index interleaves the topics, so that a busy topic does not land on one member.
    pools.values().forEach(pool -> pool.sort(comparingInt(PartitionId::index)));
    return pools;
  }

  private static Pool pool(
      List<Integer> subscribers,
      List<PartitionId> partitions,
      Map<PartitionId, Integer> owners,
      MinCostFlow flow) {
    Map<Integer, List<PartitionId>> owned = new LinkedHashMap<>();
    subscribers.forEach(member -> owned.put(member, new ArrayList<>(0)));
    Deque<PartitionId> free = new ArrayDeque<>();
    for (PartitionId partition : partitions) {
      Collection<PartitionId> ownersPartitions = owned.get(owners.get(partition));
      requireNonNullElse(ownersPartitions, free).add(partition);
    }
    int pool = flow.addPool(partitions.size());
    List<MemberShare> memberShares = new ArrayList<>();
    owned.forEach(
        (member, memberPartitions) ->
            memberShares.add(
                new MemberShare(
                    flow.addShare(pool, member, memberPartitions.size()), memberPartitions)));
    return new Pool(memberShares, free);
  }

  private static void assignPool(Pool pool, List<Set<PartitionId>> target) {
    for (MemberShare memberShare : pool.memberShares()) {
      int kept = Math.min(memberShare.share().count, memberShare.owned().size());
      target.get(memberShare.share().member).addAll(memberShare.owned().subList(0, kept));
      pool.free().addAll(memberShare.owned().subList(kept, memberShare.owned().size()));
    }
    for (MemberShare memberShare : pool.memberShares()) {
      for (int count = memberShare.owned().size(); count < memberShare.share().count; count++) {
        target.get(memberShare.share().member).add(pool.free().remove());
      }
    }
  }
}
