package dev.odradek.metadata.cluster;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A partition's leader, and the replicas that could be elected in its place.
 *
 * @param isr the in-sync replicas
 * @param elr the eligible leader replicas (KIP-966), which are outside the ISR but known to hold
 *     every committed record
 * @param lastKnownElr the replicas that a crash removed from the ISR or ELR, each with the end of
 *     the log that it had left
 */
public record LeaderAndIsr(
    int leader,
    int leaderEpoch,
    List<Integer> isr,
    List<Integer> elr,
    Map<Integer, LogEnd> lastKnownElr) {
  public static final int NO_LEADER = -1;

  /** The state of a partition for which the controller has yet to elect a first leader. */
  public static final LeaderAndIsr UNINITIALIZED =
      new LeaderAndIsr(NO_LEADER, -1, List.of(), List.of(), Map.of());

  public boolean hasLeader() {
    return leader != NO_LEADER;
  }

  public LeaderAndIsr inEpoch(int epoch) {
    return new LeaderAndIsr(leader, epoch, isr, elr, lastKnownElr);
  }

  public boolean differsFrom(LeaderAndIsr other) {
    return leaderEpoch != other.leaderEpoch
        || !isr.equals(other.isr)
        || !elr.equals(other.elr)
        || !lastKnownElr.equals(other.lastKnownElr);
  }

  /** Returns true if the broker is known to hold every committed record. */
  public boolean isInIsrOrElr(int broker) {
    return isr.contains(broker) || elr.contains(broker);
  }

  /** Returns true if a clean election could choose the broker. */
  public boolean isCandidate(int broker) {
    return isInIsrOrElr(broker) || lastKnownElr.containsKey(broker);
  }

  /**
   * Returns true if a clean election could choose a replica outside the ISR. The leader commits
   * nothing meanwhile, because that replica would lack it.
   */
  public boolean hasCandidatesOutsideIsr() {
    return !elr.isEmpty() || !lastKnownElr.isEmpty();
  }

  /** Returns the end of the sentence "It is offline because ...", and what the operator can do. */
  public String offlineReason() {
    List<Integer> awaited =
        Stream.concat(
                isr.stream(),
                elr.isEmpty() && isr.isEmpty()
                    ? lastKnownElr.keySet().stream()
                        .filter(id -> lastKnownElr.getOrDefault(id, LogEnd.MISSING).exists())
                    : elr.stream())
            .toList();
    return !isInitialized()
        ? "none of its brokers is up. Start one."
        : (awaited.isEmpty()
                ? "the last replicas that were in sync have lost their files, or cannot reach them. Check their log.dirs"
                : "only the brokers "
                    + awaited
                    + " are sure to hold all of its committed records. Start them")
            + ". Only if they are lost for good, accept a loss with kafka-leader-election.sh --election-type unclean.";
  }

  public boolean isInitialized() {
    return leaderEpoch >= 0;
  }
}
