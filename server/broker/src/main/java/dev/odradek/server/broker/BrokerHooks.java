package dev.odradek.server.broker;

import dev.odradek.log.RecordTimes;
import dev.odradek.metadata.controller.ControllerConfig;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.server.jmx.BrokerBeans;
import dev.odradek.server.request.ApiOverrides;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;

/**
 * The parts of a broker's surroundings that a test can replace.
 *
 * @param coordinatorClock the clock for group sessions and transaction timeouts
 * @param interBrokerWrapper wraps the client with which the broker reaches other brokers
 * @param reservesDiskSpace whether to keep a reserve of disk space, which is of no use for data
 *     that a test throws away
 * @param firstLeaderEpoch see {@link ControllerConfig}
 */
public record BrokerHooks(
    Disk disk,
    Clock clock,
    Clock coordinatorClock,
    UnaryOperator<InterBrokerClient> interBrokerWrapper,
    ApiOverrides apiOverrides,
    BrokerLimits limits,
    boolean reservesDiskSpace,
    RecordTimes recordTimes,
    IntSupplier firstLeaderEpoch) {
  /** Returns hooks that replace nothing, for each of that many brokers in this process. */
  static BrokerHooks production(Clock clock, int brokerCount) {
    return new BrokerHooks(
        new LocalDisk(),
        clock,
        clock,
        interBrokerClient -> interBrokerClient,
        ApiOverrides.NONE,
        BrokerLimits.shareOfProcess(brokerCount),
        true,
        RecordTimes.UNCHANGED,
        ControllerConfig.FROM_ZERO);
  }

  static BrokerHooks withDiskAndClock(Disk disk, Clock clock) {
    return new BrokerHooks(
        disk,
        clock,
        clock,
        interBrokerClient -> interBrokerClient,
        ApiOverrides.NONE,
        BrokerLimits.shareOfProcess(1),
        false,
        RecordTimes.UNCHANGED,
        ControllerConfig.FROM_ZERO);
  }

  /** Returns these hooks with the wrappers that count for the JMX beans. */
  BrokerHooks observedBy(BrokerBeans beans) {
    return new BrokerHooks(
        beans.observing(disk),
        clock,
        coordinatorClock,
        client -> beans.observing(interBrokerWrapper.apply(client)),
        new ApiOverrides(
            apiOverrides.release(),
            route -> beans.observing(apiOverrides.routeWrapper().apply(route))),
        limits,
        reservesDiskSpace,
        recordTimes,
        firstLeaderEpoch);
  }
}
