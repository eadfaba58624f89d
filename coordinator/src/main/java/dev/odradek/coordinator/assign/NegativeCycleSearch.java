package dev.odradek.coordinator.assign;

import java.util.List;

/** Finds cycles of negative cost in a graph, after Bellman and Ford. */
final class NegativeCycleSearch {
  /** For all searches together. It keeps a group's lock short whatever its members subscribe to. */
  private static final long MAX_EDGE_VISITS = 5_000_000;

  record Edge(int from, int to, long cost, Runnable effect) {}

  private final int nodes;
  private long edgeVisits;

  NegativeCycleSearch(int nodes) {
    this.nodes = nodes;
  }

  /** Runs the effects of one such cycle, and returns whether it found one. */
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

  /** A cycle among the shortest ways is always negative. -1 if there is none. */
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
