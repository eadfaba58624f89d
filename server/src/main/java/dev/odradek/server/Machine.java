package dev.odradek.server;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.peer.Peers;
import java.util.concurrent.ExecutorService;

/**
 * All that a broker's core has of the world around it, so that a simulation can stand in for it.
 */
record Machine(
    Disk disk,
    Clock clock,
    Clock coordinatorClock,
    Peers peers,
    Pools pools,
    Allowance allowance,
    FaultHandler faults) {
  /** As a number of threads: one for each task. */
  static final int ELASTIC = 0;

  interface Pools {
    ExecutorService open(String job, int threads);
  }

  static Machine withThreads(Fittings fittings, Disk disk, Peers peers, FaultHandler faults) {
    return new Machine(
        disk,
        fittings.clock(),
        fittings.coordinatorClock(),
        fittings.peers().apply(peers),
        (job, threads) ->
            threads == ELASTIC ? Threads.elastic(job, faults) : Threads.pool(job, threads, faults),
        fittings.allowance(),
        faults);
  }
}
