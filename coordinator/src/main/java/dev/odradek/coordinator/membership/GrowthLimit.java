package dev.odradek.coordinator.membership;

/** Says whether the coordinator's memory budget lets a group grow. A rejection is logged. */
public interface GrowthLimit {
  /**
   * Returns true if the growth fits. Retained bytes are committed offsets, and active bytes are
   * members and pending offsets.
   */
  boolean allows(long moreRetainedBytes, long moreActiveBytes);
}
