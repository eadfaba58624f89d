package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFileCache;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A segment's two sparse indexes, in Kafka's formats, which gain entries together. */
final class SegmentIndex {
  /** (A batch's last offset less the base offset, the batch's position.) */
  final IndexFile offsets;

  /** (The largest timestamp so far, the last offset of its batch less the base offset.) */
  final IndexFile times;

  private final long baseOffset;
  private int indexedPosition;
  private long indexedTimestamp = BatchView.NO_TIMESTAMP;

  SegmentIndex(OpenFileCache files, Path dir, long baseOffset) {
    this.baseOffset = baseOffset;
    offsets = new IndexFile(files.share(LogFileType.OFFSET_INDEX.in(dir, baseOffset)), 4);
    times = new IndexFile(files.share(LogFileType.TIME_INDEX.in(dir, baseOffset)), 8);
  }

  List<IndexFile> both() {
    return List.of(offsets, times);
  }

  void restore(SegmentSummary summary) {
    offsets.restore(summary.offsetIndex());
    times.restore(summary.timeIndex());
    indexedPosition = summary.bounds().sizeBytes();
    indexedTimestamp = summary.bounds().maxTimestamp();
  }

  /** Whether the batch at {@code position} needs an entry. If so, adding it cannot fail. */
  boolean prepare(int position, int intervalBytes) throws IOException {
    if (position - indexedPosition <= intervalBytes) {
      return false;
    }
    offsets.makeRoom();
    times.makeRoom();
    return true;
  }

  /** Indexes the batch at {@code position}, which is the last in {@code bounds}. */
  void add(int position, SegmentBounds bounds) {
    offsets.add(bounds.nextOffset() - 1 - baseOffset, position);
    indexedPosition = position;
    if (bounds.maxTimestamp() > indexedTimestamp) {
      times.add(bounds.maxTimestamp(), (int) (bounds.offsetOfMaxTimestamp() - baseOffset));
      indexedTimestamp = bounds.maxTimestamp();
    }
  }
}
