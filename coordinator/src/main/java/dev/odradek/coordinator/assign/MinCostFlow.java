package dev.odradek.coordinator.assign;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Decides how many partitions of each pool each member gets, for the {@link UniformAssignor}.
 *
 * <p>It solves a minimum-cost flow from pools to members. A member's n-th partition costs n times
 * {@code LOAD_COST}, which evens the loads. A partition that the member did not own costs 1 more,
 * which minimizes moves among equally even results. Giving each partition to the least loaded
 * subscriber is already optimal for one pool. With several, partitions are then moved around cycles
 * of negative cost until none is left, or the search reaches its limit.
 */
final class MinCostFlow {
  private static final long LOAD_COST = 1L << 24;

  /** The number of partitions that one member gets from one pool. */
  static final class Share {
    final int member;
    int count;
    private final int countBefore;

    private Share(int member, int countBefore) {
      this.member = member;
      this.countBefore = countBefore;
      count = countBefore;
    }

    private int costOfNext() {
      return count < countBefore ? 0 : 1;
    }
  }

  private record Pool(int size, List<Share> shares) {}

  private final int[] loads;
  private final List<Pool> pools = new ArrayList<>();

  MinCostFlow(int members) {
    loads = new int[members];
  }

  int addPool(int size) {
    pools.add(new Pool(size, new ArrayList<>()));
    return pools.size() - 1;
  }

  Share addShare(int pool, int member, int countBefore) {
    var share = new Share(member, countBefore);
    pools.get(pool).shares().add(share);
    loads[member] += countBefore;
    return share;
  }

  void solve() {
    pools.stream().sorted(comparingInt(pool -> pool.shares().size())).forEach(this::fillGreedily);
    var search = new NegativeCycleSearch(loads.length + pools.size() + 1);
    while (pools.size() > 1 && search.cancelNegativeCycle(residualEdges())) {}
  }

  private void fillGreedily(Pool pool) {
    pool.shares().forEach(share -> change(share, -share.count));
    Queue<Share> leastLoadedFirst =
        new PriorityQueue<>(
            Comparator.<Share>comparingInt(share -> loads[share.member])
                .thenComparingInt(Share::costOfNext)
                .thenComparingInt(share -> share.member));
    leastLoadedFirst.addAll(pool.shares());
    for (int assigned = 0; assigned < pool.size(); assigned++) {
      Share next = leastLoadedFirst.remove();
      change(next, 1);
      leastLoadedFirst.add(next);
    }
  }

  private void change(Share share, int by) {
    share.count += by;
    loads[share.member] += by;
  }

  /**
   * Returns the residual graph: an edge for each way in which one partition can move. Its nodes are
   * the members, the pools, and a sink whose edges carry the cost of the members' loads.
   */
  private List<NegativeCycleSearch.Edge> residualEdges() {
    List<NegativeCycleSearch.Edge> edges = new ArrayList<>();
    int node = loads.length;
    for (Pool pool : pools) {
      for (Share share : pool.shares()) {
        edges.add(
            new NegativeCycleSearch.Edge(
                node, share.member, share.costOfNext(), () -> change(share, 1)));
        if (share.count > 0) {
          edges.add(
              new NegativeCycleSearch.Edge(
                  share.member,
                  node,
                  share.count > share.countBefore ? -1 : 0,
                  () -> change(share, -1)));
        }
      }
      node++;
    }
    for (int member = 0; member < loads.length; member++) {
      edges.add(
          new NegativeCycleSearch.Edge(member, node, LOAD_COST * (loads[member] + 1), () -> {}));
      edges.add(new NegativeCycleSearch.Edge(node, member, -LOAD_COST * loads[member], () -> {}));
    }
    return edges;
  }
}
