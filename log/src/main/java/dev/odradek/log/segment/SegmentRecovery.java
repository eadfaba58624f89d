package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.file.SharedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the segments in a partition's directory, and removes what a crash left half written.
 *
 * <p>The last {@link SegmentSummary} is the recovery point. Everything before it was fsynced, so
 * the bytes that a summary covers are not read. The bytes after it may have been torn by a crash:
 * each batch's header and CRC are checked and its index entries rebuilt, the file is truncated at
 * the first invalid batch, and any segments after the resulting gap are deleted.
 *
 * <p>An invalid batch before the recovery point is corruption and not a torn write. Truncating
 * there would silently drop durable records, so it is reported and the files are left as they are.
 *
 * @param gapsUntilOffset the offset up to which a gap between two segments is the work of
 *     compaction and not a lost write
 */
public record SegmentRecovery(OpenFileCache files, Path dir, long gapsUntilOffset) {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentRecovery.class);

  /** The segments in order, and the first offset after the last summary. */
  public record Recovered(List<LogSegment> segments, long recoveryPoint) {}

  public Recovered recover(List<Path> entries) throws IOException {
    List<LogSegment> segments = new ArrayList<>();
    List<@Nullable SegmentSummary> summaries = new ArrayList<>();
    int lastSummarized = -1;
    long recoveryPoint = 0;
    for (long baseOffset : LogFileType.LOG.offsetsAmong(entries)) {
      SegmentSummary summary =
          SegmentSummary.read(files.disk(), LogFileType.SUMMARY.in(dir, baseOffset));
      if (summary != null) {
        lastSummarized = segments.size();
        recoveryPoint = summary.bounds().nextOffset();
      }
      segments.add(new LogSegment(files, dir, baseOffset));
      summaries.add(summary);
    }
    try {
      reportMissingSegments(entries);
      for (int i = 0; i < segments.size(); i++) {
        recover(segments.get(i), summaries.get(i), i < lastSummarized);
        if (i >= lastSummarized) {
          deleteSegmentsAfterGap(segments, i);
        }
      }
    } catch (IOException e) {
      segments.forEach(LogSegment::close);
      throw e;
    }
    return new Recovered(segments, recoveryPoint);
  }

  private void reportMissingSegments(List<Path> entries) throws IOException {
    for (long baseOffset : LogFileType.SUMMARY.offsetsAmong(entries)) {
      Path log = LogFileType.LOG.in(dir, baseOffset);
      if (!files.disk().exists(log)) {
        LOG.error("{} was removed from outside. Its records are lost.", log);
        new LogSegment(files, dir, baseOffset).delete();
      }
    }
  }

  private void recover(
      LogSegment segment, @Nullable SegmentSummary summary, boolean isBeforeLastSummary)
      throws IOException {
    Path path = segment.log().path();
    int fileBytes = (int) Math.min(files.disk().sizeBytes(path), Integer.MAX_VALUE);
    boolean shrank = summary != null && fileBytes < summary.bounds().sizeBytes();
    if (summary != null && !shrank) {
      segment.restore(summary);
    }
    if (segment.bounds().sizeBytes() < fileBytes) {
      recoverTail(segment, fileBytes, shrank || isBeforeLastSummary, shrank);
    }
    if (shrank) {
      LOG.error(
          "{} is shorter than when it was synced. Its records from offset {} on are lost.",
          path,
          segment.bounds().nextOffset());
      files.disk().delete(LogFileType.SUMMARY.in(dir, segment.baseOffset()));
      files.disk().fsyncDirectory(dir);
    }
  }

  private void recoverTail(LogSegment segment, int fileBytes, boolean wasFlushed, boolean shrank)
      throws IOException {
    SegmentBounds known = segment.bounds();
    try (var cursor =
        new BatchCursor(
            segment.log(),
            known.sizeBytes(),
            fileBytes,
            known.nextOffset(),
            BatchCursor.SCAN_WINDOW_BYTES)) {
      try {
        while (cursor.next()) {
          cursor.verify();
          segment.recoverBatch(cursor.header());
        }
      } catch (CorruptSegmentException e) {
        if (wasFlushed && !(shrank && cursor.isIncomplete())) {
          throw e;
        }
        LOG.warn("Cutting a torn write off {} at byte {}", segment.log().path(), cursor.position());
        try (SharedFile.Pin pin = segment.log().pin()) {
          pin.file().truncate(cursor.position());
        }
      }
    }
  }

  /**
   * Deletes the later segments if they do not continue the one at {@code index}. A power loss can
   * keep a later file's writes and lose an earlier one's.
   */
  private void deleteSegmentsAfterGap(List<LogSegment> segments, int index) throws IOException {
    long nextOffset = segments.get(index).bounds().nextOffset();
    long nextBaseOffset =
        index + 1 < segments.size() ? segments.get(index + 1).baseOffset() : nextOffset;
    if (nextBaseOffset != nextOffset && nextBaseOffset > gapsUntilOffset) {
      while (segments.size() > index + 1) {
        LogSegment later = segments.remove(segments.size() - 1);
        LOG.warn("Deleting {}, which follows a torn write", later.log().path());
        later.delete();
      }
      files.disk().fsyncDirectory(dir);
    }
  }
}
