package dev.odradek.server.broker.simulation;

/** Clients of the coordinators, which check what they are told as they go. */
interface Workload {
  /** It rises as long as the cluster serves them. */
  int progress();

  /** Has them finish what they are doing. */
  void windDown();

  /** Whether they have. It throws if what they are left with is wrong. */
  boolean isSettled();
}
