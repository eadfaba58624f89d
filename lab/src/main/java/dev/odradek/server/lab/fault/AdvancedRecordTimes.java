package dev.odradek.server.lab.fault;

import dev.odradek.log.PartitionDir;
import dev.odradek.log.RecordTimes;
import dev.odradek.platform.Clock;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Makes a record that is written after the clock was advanced as young as any new record, although
 * its producer's clock was not advanced. It remembers how far ahead the clock was for each range of
 * a partition's offsets. All brokers share one, so it holds for every replica and through restarts.
 */
public final class AdvancedRecordTimes implements RecordTimes {
  private record Range(long aheadMs, long lastAppendMs) {}

  private final Clock clock;

  /**
   * By the name of a partition's directory and then by first offset. It is empty until an advance.
   */
  private final Map<Path, NavigableMap<Long, Range>> ranges = new ConcurrentHashMap<>();

  public AdvancedRecordTimes(Clock clock) {
    this.clock = clock;
  }

  @Override
  public void onAppend(PartitionDir log, long offset) {
    long aheadMs = clock.aheadOfClientsMs();
    if (aheadMs > 0) {
      NavigableMap<Long, Range> byOffset =
          ranges.computeIfAbsent(log.path().getFileName(), name -> new ConcurrentSkipListMap<>());
      // Later offsets are those of records that were truncated, or of a topic that was deleted.
      byOffset.tailMap(offset, false).clear();
      Map.Entry<Long, Range> last = byOffset.lastEntry();
      byOffset.put(
          last != null && last.getValue().aheadMs() == aheadMs ? last.getKey() : offset,
          new Range(aheadMs, clock.wallMs()));
    }
  }

  @Override
  public long brokerTimeMs(PartitionDir log, long offset, long timestamp) {
    NavigableMap<Long, Range> byOffset =
        ranges.isEmpty() ? null : ranges.get(log.path().getFileName());
    Map.Entry<Long, Range> range = byOffset == null ? null : byOffset.floorEntry(offset);
    if (range == null || timestamp < 0 || timestamp >= range.getValue().lastAppendMs()) {
      return timestamp;
    }
    // A timestamp that the broker made is on its clock already, and must not end up in the future.
    return Math.min(timestamp + range.getValue().aheadMs(), range.getValue().lastAppendMs());
  }

  public void clear() {
    ranges.clear();
  }
}
