package dev.odradek.server.broker;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.server.request.ApiOverrides;
import java.util.function.UnaryOperator;

/**
 * Where a test can take hold of a broker.
 *
 * @param coordinatorClock times the sessions of groups, and transactions
 * @param interBrokerWrapper is given the broker's way to the others, and gives the one to use
 * @param reservesDiskSpace whether it holds disk space back, which is no use to data that a test
 *     throws away
 */
public record BrokerHooks(
    Disk disk,
    Clock clock,
    Clock coordinatorClock,
    UnaryOperator<InterBrokerClient> interBrokerWrapper,
    ApiOverrides apiOverrides,
    BrokerLimits limits,
    boolean reservesDiskSpace) {
  /** For each of that many brokers in this process. */
  static BrokerHooks production(Clock clock, int brokerCount) {
    return new BrokerHooks(
        new LocalDisk(),
        clock,
        clock,
        interBrokerClient -> interBrokerClient,
        ApiOverrides.NONE,
        BrokerLimits.shareOfProcess(brokerCount),
        true);
  }

  static BrokerHooks withDiskAndClock(Disk disk, Clock clock) {
    return new BrokerHooks(
        disk,
        clock,
        clock,
        interBrokerClient -> interBrokerClient,
        ApiOverrides.NONE,
        BrokerLimits.shareOfProcess(1),
        false);
  }
}
