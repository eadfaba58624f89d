package dev.odradek.server.broker;

import dev.odradek.log.RecordTimes;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import java.util.concurrent.ExecutorService;
import java.util.function.IntSupplier;

/**
 * All that a {@link BrokerCore} uses of the outside world, so that the simulation can replace it.
 */
record BrokerEnvironment(
    Disk disk,
    Clock clock,
    Clock coordinatorClock,
    InterBrokerClient interBrokerClient,
    ThreadPools threadPools,
    BrokerLimits limits,
    FaultHandler faults,
    RecordTimes recordTimes,
    IntSupplier firstLeaderEpoch) {
  /** The number of threads that stands for a pool with one thread for each running task. */
  static final int ELASTIC = 0;

  interface ThreadPools {
    ExecutorService open(String threadName, int threads);
  }

  static BrokerEnvironment withThreads(
      BrokerHooks hooks, Disk disk, InterBrokerClient interBrokerClient, FaultHandler faults) {
    return new BrokerEnvironment(
        disk,
        hooks.clock(),
        hooks.coordinatorClock(),
        hooks.interBrokerWrapper().apply(interBrokerClient),
        (threadName, threads) ->
            threads == ELASTIC
                ? Threads.elastic(threadName, faults)
                : Threads.pool(threadName, threads, faults),
        hooks.limits(),
        faults,
        hooks.recordTimes(),
        hooks.firstLeaderEpoch());
  }
}
