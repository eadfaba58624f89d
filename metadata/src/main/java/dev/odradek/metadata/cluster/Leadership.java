package dev.odradek.metadata.cluster;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Who leads a partition, and who could.
 *
 * @param isr the in-sync replicas
 * @param elr the eligible leader replicas: out of the ISR, but known to hold all that is committed
 * @param lastKnown what each replica still held when a crash took it out of the ISR or ELR
 */
public record Leadership(
    int leader, int epoch, List<Integer> isr, List<Integer> elr, Map<Integer, LogEnd> lastKnown) {
  public static final int NO_LEADER = -1;

  /** A partition that the controller has not yet started. */
  public static final Leadership UNSTARTED =
      new Leadership(NO_LEADER, -1, List.of(), List.of(), Map.of());

  public boolean hasLeader() {
    return leader != NO_LEADER;
  }

  public boolean differsFrom(Leadership other) {
    return epoch != other.epoch
        || !isr.equals(other.isr)
        || !elr.equals(other.elr)
        || !lastKnown.equals(other.lastKnown);
  }

  /** Whether the broker is known to hold all that is committed. */
  public boolean vouchesFor(int broker) {
    return isr.contains(broker) || elr.contains(broker);
  }

  /** Whether an election could fall on the broker. */
  public boolean names(int broker) {
    return vouchesFor(broker) || lastKnown.containsKey(broker);
  }

  /** Whether one could fall on a replica outside the ISR. Nothing can be committed without it. */
  public boolean hasHeirsOutOfSync() {
    return !elr.isEmpty() || !lastKnown.isEmpty();
  }

  /** Finishes "It is offline because ...", with the cure. */
  public String whyLeaderless() {
    List<Integer> awaited =
        Stream.concat(
                isr.stream(),
                elr.isEmpty() && isr.isEmpty()
                    ? lastKnown.keySet().stream()
                        .filter(id -> lastKnown.getOrDefault(id, LogEnd.MISSING).exists())
                    : elr.stream())
            .toList();
    return !isStarted()
        ? "none of its brokers is up. Start one."
        : (awaited.isEmpty()
                ? "the last replicas that were in sync have lost their files, or cannot reach them. Check their log.dirs"
                : "only the brokers "
                    + awaited
                    + " are sure to hold all of its committed records. Start them")
            + ". Only if they are lost for good, accept a loss with kafka-leader-election.sh --election-type unclean.";
  }

  public boolean isStarted() {
    return epoch >= 0;
  }
}
