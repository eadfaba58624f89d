package dev.odradek.server.broker.simulation;

/** Clients of the coordinators, which check each response as it arrives. */
interface Workload {
  /** Returns a count that rises as long as the cluster serves the clients. */
  int progress();

  /** Makes the clients finish what they are doing. */
  void windDown();

  /** Returns true once the clients have finished and their final state is right. */
  boolean isSettled();
}
