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
    double minDirtyRatio,
    long minLagMs,
    long maxLagMs,
    long tombstoneRetentionMs) {
  /** The same, but any dirt is worth a compaction. */
  public CleanupPolicy eager() {
    return new CleanupPolicy(
        retentionMs, retentionBytes, compacts, 0, minLagMs, maxLagMs, tombstoneRetentionMs);
  }
}
