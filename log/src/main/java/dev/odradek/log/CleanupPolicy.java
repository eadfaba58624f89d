package dev.odradek.log;

/**
 * The topic settings that say which records may go.
 *
 * @param retentionMs negative for no limit, as it is for a topic that is only compacted
 * @param retentionBytes likewise
 */
public record CleanupPolicy(
    long retentionMs,
    long retentionBytes,
    boolean compacts,
    double minCleanableDirtyRatio,
    long minCompactionLagMs,
    long maxCompactionLagMs,
    long deleteRetentionMs) {
  /** The same, but any dirt is worth a compaction. */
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
