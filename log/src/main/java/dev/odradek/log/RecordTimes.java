package dev.odradek.log;

/**
 * Translates records' timestamps to the broker's wall clock, for retention, rolling and compaction.
 * The two differ only in a test that has moved that clock ahead of the producers' clocks.
 */
public interface RecordTimes {
  RecordTimes UNCHANGED = (log, offset, timestamp) -> timestamp;

  /** Returns the broker's time for a timestamp of the record at this offset. */
  long brokerTimeMs(PartitionDir log, long offset, long timestamp);

  /** Notes that a leader is about to append at this offset. */
  default void onAppend(PartitionDir log, long offset) {}
}
