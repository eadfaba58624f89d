package dev.odradek.metadata.cluster;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Who leads a partition, and who could.
 *
 * @param isr the in-sync replicas
 * @param elr the eligible leader replicas: out of the ISR, but known to hold all that is committed
 * @param lastKnownElr what each replica still held when a crash took it out of the ISR or ELR
 */
public record LeaderAndIsr(
    int leader,
    int leaderEpoch,
    List<Integer> isr,
    List<Integer> elr,
    Map<Integer, LogEnd> lastKnownElr) {
  public static final int NO_LEADER = -1;

  /** A partition that the controller has not yet started. */
  public static final LeaderAndIsr UNINITIALIZED =
      new LeaderAndIsr(NO_LEADER, -1, List.of(), List.of(), Map.of());

  public boolean hasLeader() {
    return leader != NO_LEADER;
  }

  public boolean differsFrom(LeaderAndIsr other) {
    return leaderEpoch != other.leaderEpoch
        || !isr.equals(other.isr)
        || !elr.equals(other.elr)
        || !lastKnownElr.equals(other.lastKnownElr);
  }

  /** Whether the broker is known to hold all that is committed. */
  public boolean isInIsrOrElr(int broker) {
    return isr.contains(broker) || elr.contains(broker);
  }

  /** Whether an election could fall on the broker. */
  public boolean isCandidate(int broker) {
    return isInIsrOrElr(broker) || lastKnownElr.containsKey(broker);
  }

  /** Whether one could fall on a replica outside the ISR. Nothing can be committed without it. */
  public boolean hasCandidatesOutsideIsr() {
    return !elr.isEmpty() || !lastKnownElr.isEmpty();
  }

  /** Finishes "It is offline because ...", with the cure. */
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
