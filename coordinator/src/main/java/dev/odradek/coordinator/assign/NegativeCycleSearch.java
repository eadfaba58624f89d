package dev.odradek.coordinator.assign;

import java.util.List;

/** Finds cycles of negative cost in a graph, with the Bellman-Ford algorithm. */
final class NegativeCycleSearch {
  /**
   * The limit for all searches together. It bounds how long a shard's lock is held, whatever the
   * subscriptions are.
   */
  private static final long MAX_EDGE_VISITS = 5_000_000;

  record Edge(int from, int to, long cost, Runnable effect) {}

  private final int nodes;
  private long edgeVisits;

  NegativeCycleSearch(int nodes) {
    this.nodes = nodes;
  }

  /**
   * Finds one negative cycle and runs the effects of its edges. Returns false if there is none, or
   * the limit on work is reached.
   */
  boolean cancelNegativeCycle(List<Edge> edges) {
    long[] distances = new long[nodes];
    Edge[] predecessorEdges = new Edge[nodes];
    for (boolean isShorter = true;
        isShorter && edgeVisits < MAX_EDGE_VISITS;
        edgeVisits += edges.size()) {
      isShorter = false;
      for (Edge edge : edges) {
        if (distances[edge.from] + edge.cost < distances[edge.to]) {
          distances[edge.to] = distances[edge.from] + edge.cost;
          predecessorEdges[edge.to] = edge;
          isShorter = true;
        }
      }
      int start = nodeOnCycle(predecessorEdges);
      if (start >= 0) {
        int node = start;
        do {
          predecessorEdges[node].effect.run();
          node = predecessorEdges[node].from;
        } while (node != start);
        edgeVisits += edges.size();
        return true;
      }
    }
    return false;
  }

  /**
   * Returns a node on a cycle of predecessor edges, or -1 if there is none. Such a cycle is always
   * negative.
   */
  private int nodeOnCycle(Edge[] predecessorEdges) {
    int[] walkOf = new int[nodes];
    for (int walk = 1; walk <= nodes; walk++) {
      int node = walk - 1;
      while (walkOf[node] == 0 && predecessorEdges[node] != null) {
        walkOf[node] = walk;
        node = predecessorEdges[node].from;
      }
      if (walkOf[node] == walk) {
        return node;
      }
    }
    return -1;
  }
}
