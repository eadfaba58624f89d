package dev.odradek.coordinator.membership;

/** Says whether the coordinator's memory lets a group grow. A refusal is logged. */
public interface GrowthLimit {
  /**
   * Lasting bytes are those of committed offsets, and active ones of members and pending offsets.
   */
  boolean allows(long moreRetainedBytes, long moreActiveBytes);
}
