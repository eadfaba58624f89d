package dev.odradek.server.lab.reset;

import dev.odradek.protocol.TopicPartition;
import java.util.Map;

/**
 * A cluster's state right after a reset.
 *
 * @param number counts the resets, and is 0 before the first
 * @param firstLeaderEpoch is above every leader epoch from before the reset
 * @param seededEnds the log end offsets of the partitions that have seeds
 */
public record Baseline(long number, int firstLeaderEpoch, Map<TopicPartition, Long> seededEnds) {
  public static final Baseline START = new Baseline(0, 0, Map.of());

  /**
   * Returns true if a client's leader epoch, which may be -1 for none, is from before the reset.
   */
  boolean isOld(int leaderEpoch) {
    return leaderEpoch >= 0 && leaderEpoch < firstLeaderEpoch;
  }
}
