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

/**
 * A log's producer state and leader epochs as of one offset. It is captured under the append lock
 * when a segment rolls or the log closes, and written outside that lock. Writing it moves the
 * recovery point: {@link LogRecovery} reads no batch that a written checkpoint covers.
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
record RecoveryCheckpoint(long offset, byte[] producerSnapshot, byte[] leaderEpochs) {
  /**
   * Fsyncs the segments, then writes the producer snapshot and the leader epochs, and then the
   * segments' summaries. The summaries come last, because recovery takes one to mean that all the
   * rest is on disk.
   */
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
      // A segment that has grown past this checkpoint gets its summary from a later one.
      if (each.getValue().bounds().nextOffset() <= offset) {
        each.getKey().writeSummary(each.getValue());
      }
    }
    deleteSupersededSnapshots(dir, segments);
  }

  /**
   * Deletes older snapshots, except the one at each segment's base offset. A truncation replays the
   * log from there.
   */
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
