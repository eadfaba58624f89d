package dev.odradek.server.broker;

import dev.odradek.platform.ProcessLimits;

/**
 * One broker's share of its process's heap and file descriptors. Several brokers can run in one
 * process.
 *
 * @param heapBytes the heap from which the coordinators and the partitions take their budgets
 * @param maxOpenFiles the limit on open log files, including those that responses are being sent
 *     from
 */
public record BrokerLimits(long heapBytes, int maxOpenFiles, int maxConnections) {
  /**
   * Reserved for the JVM's own files, the jars, and the sockets of the HTTP listener and of a
   * voter.
   */
  private static final int PROCESS_DESCRIPTORS = 96;

  /**
   * Reserved for the selectors of a broker's three event loop groups, and for files that are open
   * only briefly.
   */
  private static final int BROKER_DESCRIPTORS = 32 + 8 * Runtime.getRuntime().availableProcessors();

  private static final int MIN_SHARED_DESCRIPTORS = 48;
  private static final int REPLICA_BYTES = 3_400;

  /** Returns the limits for each of that many brokers in this process. */
  public static BrokerLimits shareOfProcess(int brokerCount) {
    int descriptors =
        Math.max(
            MIN_SHARED_DESCRIPTORS,
            (ProcessLimits.maxFileDescriptors() - PROCESS_DESCRIPTORS) / brokerCount
                - BROKER_DESCRIPTORS);
    return new BrokerLimits(
        Runtime.getRuntime().maxMemory() / brokerCount,
        descriptors / 3,
        descriptors - descriptors / 3);
  }

  /**
   * Returns how many replicas fit in a third of the heap, at the measured size of one that has been
   * written to.
   */
  int maxReplicas() {
    return (int) (heapBytes / 3 / REPLICA_BYTES);
  }

  /** Returns the budget for the producer state of all partitions. */
  long producerStateBytes() {
    return heapBytes / 8;
  }
}
