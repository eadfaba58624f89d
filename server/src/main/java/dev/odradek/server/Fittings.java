package dev.odradek.server;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.server.api.Pose;
import java.util.function.UnaryOperator;

/**
 * Where a test can take hold of a broker.
 *
 * @param coordinatorClock times the sessions of groups, and transactions
 * @param peers is given the broker's way to the others, and gives the one to use
 * @param keepsReserve whether it holds disk space back, which is no use to data that a test throws
 *     away
 */
public record Fittings(
    Disk disk,
    Clock clock,
    Clock coordinatorClock,
    UnaryOperator<Peers> peers,
    Pose pose,
    Allowance allowance,
    boolean keepsReserve) {
  /** For each of that many brokers in this process. */
  static Fittings plain(Clock clock, int brokers) {
    return new Fittings(
        new LocalDisk(),
        clock,
        clock,
        peers -> peers,
        Pose.NONE,
        Allowance.ofOneAmong(brokers),
        true);
  }

  static Fittings on(Disk disk, Clock clock) {
    return new Fittings(
        disk, clock, clock, peers -> peers, Pose.NONE, Allowance.ofOneAmong(1), false);
  }
}
