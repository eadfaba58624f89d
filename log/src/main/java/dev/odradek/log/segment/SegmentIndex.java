package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFiles;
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

  SegmentIndex(OpenFiles files, Path folder, long baseOffset) {
    this.baseOffset = baseOffset;
    offsets = new IndexFile(files.share(FileKind.OFFSET_INDEX.in(folder, baseOffset)), 4);
    times = new IndexFile(files.share(FileKind.TIME_INDEX.in(folder, baseOffset)), 8);
  }

  List<IndexFile> both() {
    return List.of(offsets, times);
  }

  void restore(Summary summary) {
    offsets.restore(summary.offsets());
    times.restore(summary.times());
    indexedPosition = summary.extent().sizeBytes();
    indexedTimestamp = summary.extent().maxTimestamp();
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

  /** Indexes the batch at {@code position}, which is the last in {@code extent}. */
  void add(int position, Extent extent) {
    offsets.add(extent.nextOffset() - 1 - baseOffset, position);
    indexedPosition = position;
    if (extent.maxTimestamp() > indexedTimestamp) {
      times.add(extent.maxTimestamp(), (int) (extent.offsetOfMaxTimestamp() - baseOffset));
      indexedTimestamp = extent.maxTimestamp();
    }
  }
}
