package dev.odradek.log;

import static java.util.stream.Collectors.toSet;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentSummary;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A log's state up to one offset, taken under its lock and written outside it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record RecoveryCheckpoint(long offset, byte[] producerSnapshot, byte[] leaderEpochs) {
  /** Summaries come last, because each promises that all the rest is on disk. */
  void write(PartitionDir dir, List<LogSegment> segments) throws IOException {
    Disk disk = dir.disk();
    dir.fsyncTopicIdAndDirectory();
    Map<LogSegment, SegmentSummary> summaries = new LinkedHashMap<>();
    for (LogSegment segment : segments) {
      if (segment.baseOffset() < offset && !segment.isSummarized()) {
        summaries.put(segment, segment.summarize());
        segment.fsync();
      }
    }
    disk.replace(LogFileType.PRODUCER_SNAPSHOT.in(dir.path(), offset), producerSnapshot);
    disk.replace(dir.leaderEpochFile(), leaderEpochs);
    for (Map.Entry<LogSegment, SegmentSummary> each : summaries.entrySet()) {
      if (each.getValue().bounds().nextOffset() <= offset) { // Not so if it is still growing.
        each.getKey().writeSummary(each.getValue());
      }
    }
    deleteSupersededSnapshots(dir, segments);
  }

  /** One at each segment's start is kept, for a log that is later cut back to there. */
  private void deleteSupersededSnapshots(PartitionDir dir, List<LogSegment> segments)
      throws IOException {
    Set<Long> kept = segments.stream().map(LogSegment::baseOffset).collect(toSet());
    for (long each : LogFileType.PRODUCER_SNAPSHOT.offsetsAmong(dir.disk().list(dir.path()))) {
      if (each < offset && !kept.contains(each)) {
        dir.disk().delete(LogFileType.PRODUCER_SNAPSHOT.in(dir.path(), each));
      }
    }
  }
}
