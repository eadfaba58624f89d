package dev.odradek.coordinator.assign;

import java.util.List;

/** Finds cycles of negative cost in a graph, after Bellman and Ford. */
final class CycleSearch {
  /** For all searches together. It keeps a group's lock short whatever its members subscribe to. */
  private static final long MAX_EDGE_VISITS = 5_000_000;

  record Edge(int from, int to, long cost, Runnable effect) {}

  private final int nodes;
  private long edgeVisits;

  CycleSearch(int nodes) {
    this.nodes = nodes;
  }

  /** Runs the effects of one such cycle, and returns whether it found one. */
  boolean takeNegativeCycle(List<Edge> edges) {
    long[] distances = new long[nodes];
    Edge[] waysIn = new Edge[nodes];
    for (boolean isShorter = true;
        isShorter && edgeVisits < MAX_EDGE_VISITS;
        edgeVisits += edges.size()) {
      isShorter = false;
      for (Edge edge : edges) {
        if (distances[edge.from] + edge.cost < distances[edge.to]) {
          distances[edge.to] = distances[edge.from] + edge.cost;
          waysIn[edge.to] = edge;
          isShorter = true;
        }
      }
      int start = nodeOnCycle(waysIn);
      if (start >= 0) {
        int node = start;
        do {
          waysIn[node].effect.run();
          node = waysIn[node].from;
        } while (node != start);
        edgeVisits += edges.size();
        return true;
      }
    }
    return false;
  }

  /** A cycle among the shortest ways is always negative. -1 if there is none. */
  private int nodeOnCycle(Edge[] waysIn) {
    int[] walkOf = new int[nodes];
    for (int walk = 1; walk <= nodes; walk++) {
      int node = walk - 1;
      while (walkOf[node] == 0 && waysIn[node] != null) {
        walkOf[node] = walk;
        node = waysIn[node].from;
      }
      if (walkOf[node] == walk) {
        return node;
      }
    }
    return -1;
  }
}
