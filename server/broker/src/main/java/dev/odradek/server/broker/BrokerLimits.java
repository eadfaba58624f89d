package dev.odradek.server.broker;

import dev.odradek.platform.ProcessLimits;

/**
 * One broker's share of the heap and of the file descriptors of its process.
 *
 * @param heapBytes of which the coordinators and the partitions each take their budgets
 * @param maxOpenFiles that the logs may have open, with those that responses are being sent from
 */
public record BrokerLimits(long heapBytes, int maxOpenFiles, int maxConnections) {
  /** The JVM's own files, the jars, and the sockets of HTTP and of a voter. */
  private static final int PROCESS_DESCRIPTORS = 96;

  /** The selectors of three groups of loops, and files that are open for a moment. */
  private static final int BROKER_DESCRIPTORS = 32 + 8 * Runtime.getRuntime().availableProcessors();

  private static final int MIN_SHARED_DESCRIPTORS = 48;
  private static final int REPLICA_BYTES = 3_400;

  /** For each of that many brokers in this process. */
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

  /** A third of the heap, at what a replica that has been written to was measured to take. */
  int maxReplicas() {
    return (int) (heapBytes / 3 / REPLICA_BYTES);
  }

  /** For what the partitions remember of idempotent producers. */
  long producerStateBytes() {
    return heapBytes / 8;
  }
}
