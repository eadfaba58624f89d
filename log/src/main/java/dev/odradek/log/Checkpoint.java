package dev.odradek.log;

import static java.util.stream.Collectors.toSet;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Summary;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A log's state up to one offset, taken under its lock and written outside it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Checkpoint(long offset, byte[] producers, byte[] epochs) {
  /** Summaries come last, because each promises that all the rest is on disk. */
  void write(PartitionFolder folder, List<Segment> segments) throws IOException {
    Disk disk = folder.disk();
    folder.syncIdentity();
    Map<Segment, Summary> summaries = new LinkedHashMap<>();
    for (Segment segment : segments) {
      if (segment.baseOffset() < offset && !segment.isSummarized()) {
        summaries.put(segment, segment.summarize());
        segment.sync();
      }
    }
    disk.replace(FileKind.PRODUCER_SNAPSHOT.in(folder.path(), offset), producers);
    disk.replace(folder.epochFile(), epochs);
    for (Map.Entry<Segment, Summary> each : summaries.entrySet()) {
      if (each.getValue().extent().nextOffset() <= offset) { // Not so if it is still growing.
        each.getKey().save(each.getValue());
      }
    }
    deleteSupersededSnapshots(folder, segments);
  }

  /** One at each segment's start is kept, for a log that is later cut back to there. */
  private void deleteSupersededSnapshots(PartitionFolder folder, List<Segment> segments)
      throws IOException {
    Set<Long> kept = segments.stream().map(Segment::baseOffset).collect(toSet());
    for (long each : FileKind.PRODUCER_SNAPSHOT.offsetsAmong(folder.disk().list(folder.path()))) {
      if (each < offset && !kept.contains(each)) {
        folder.disk().delete(FileKind.PRODUCER_SNAPSHOT.in(folder.path(), each));
      }
    }
  }
}
