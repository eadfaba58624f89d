package dev.odradek.server;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.server.api.Pose;
import java.util.function.UnaryOperator;

/**
 * Where a test can take hold of a broker.
 *
 * @param coordinatorClock times the sessions of groups, and transactions
 * @param peers is given the broker's way to the others, and gives the one to use
 */
public record Fittings(
    Disk disk, Clock clock, Clock coordinatorClock, UnaryOperator<Peers> peers, Pose pose) {
  static Fittings plain(Disk disk, Clock clock) {
    return new Fittings(disk, clock, clock, peers -> peers, Pose.NONE);
  }
}
