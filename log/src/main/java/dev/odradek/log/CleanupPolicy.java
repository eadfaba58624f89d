package dev.odradek.log;

/**
 * The topic configs that decide which records retention and the cleaner may remove.
 *
 * @param retentionMs negative for no limit, as it is for a topic that is only compacted
 * @param retentionBytes negative for no limit
 * @param compacts true if {@code cleanup.policy} includes compaction
 */
public record CleanupPolicy(
    long retentionMs,
    long retentionBytes,
    boolean compacts,
    double minCleanableDirtyRatio,
    long minCompactionLagMs,
    long maxCompactionLagMs,
    long deleteRetentionMs) {
  /** Returns this policy with a minimum dirty ratio of 0, so that any dirty segment is cleaned. */
  public CleanupPolicy ignoringDirtyRatio() {
    return new CleanupPolicy(
        retentionMs,
        retentionBytes,
        compacts,
        0,
        minCompactionLagMs,
        maxCompactionLagMs,
        deleteRetentionMs);
  }
}
