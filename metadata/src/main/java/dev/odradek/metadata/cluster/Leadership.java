package dev.odradek.metadata.cluster;

import java.util.List;
import java.util.Map;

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

  public boolean isStarted() {
    return epoch >= 0;
  }
}
