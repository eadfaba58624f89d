package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFileCache;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A segment's offset index and time index, in Kafka's formats. Both are sparse, and gain their
 * entries together.
 */
final class SegmentIndex {
  /** Maps a batch's last offset, relative to the base offset, to its position in the file. */
  final IndexFile offsets;

  /**
   * Maps the largest timestamp so far to the last offset of its batch, relative to the base offset.
   */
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

  /**
   * Returns true if the batch at {@code position} needs an entry, and then ensures that {@link
   * #add} cannot fail.
   */
  boolean prepare(int position, int intervalBytes) throws IOException {
    if (position - indexedPosition <= intervalBytes) {
      return false;
    }
    offsets.makeRoom();
    times.makeRoom();
    return true;
  }

  /** Indexes the batch at {@code position}, which is the last within {@code bounds}. */
  void add(int position, SegmentBounds bounds) {
    offsets.add(bounds.nextOffset() - 1 - baseOffset, position);
    indexedPosition = position;
    if (bounds.maxTimestamp() > indexedTimestamp) {
      times.add(bounds.maxTimestamp(), (int) (bounds.offsetOfMaxTimestamp() - baseOffset));
      indexedTimestamp = bounds.maxTimestamp();
    }
  }
}
