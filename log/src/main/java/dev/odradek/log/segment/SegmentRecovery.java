package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.file.SharedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens a folder's segments. What a summary covers was synced, and is taken unread. What lies past
 * the last summary may have been torn by a crash: it is checked batch by batch, and cut at the
 * first flaw. A flaw anywhere before that is damage, and is never cut.
 *
 * @param gapsUntil a segment that starts at or below this offset need not join the one before it
 */
public record SegmentRecovery(OpenFiles files, Path folder, long gapsUntil) {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentRecovery.class);

  /** The segments in order, and the first offset that no summary vouched for. */
  public record Recovered(List<Segment> segments, long recoveryPoint) {}

  public Recovered recover(List<Path> entries) throws IOException {
    List<Segment> segments = new ArrayList<>();
    List<@Nullable Summary> summaries = new ArrayList<>();
    int lastSummarized = -1;
    long recoveryPoint = 0;
    for (long baseOffset : FileKind.LOG.offsetsAmong(entries)) {
      Summary summary = Summary.read(files.disk(), FileKind.SUMMARY.in(folder, baseOffset));
      if (summary != null) {
        lastSummarized = segments.size();
        recoveryPoint = summary.extent().nextOffset();
      }
      segments.add(new Segment(files, folder, baseOffset));
      summaries.add(summary);
    }
    try {
      reportMissingSegments(entries);
      for (int i = 0; i < segments.size(); i++) {
        recover(segments.get(i), summaries.get(i), i < lastSummarized);
        if (i >= lastSummarized) {
          dropAfterGap(segments, i);
        }
      }
    } catch (IOException e) {
      segments.forEach(Segment::close);
      throw e;
    }
    return new Recovered(segments, recoveryPoint);
  }

  private void reportMissingSegments(List<Path> entries) throws IOException {
    for (long baseOffset : FileKind.SUMMARY.offsetsAmong(entries)) {
      Path log = FileKind.LOG.in(folder, baseOffset);
      if (!files.disk().exists(log)) {
        LOG.error("{} was removed from outside. Its records are lost.", log);
        new Segment(files, folder, baseOffset).delete();
      }
    }
  }

  private void recover(Segment segment, @Nullable Summary summary, boolean isBeforeLastSummary)
      throws IOException {
    Path path = segment.log().path();
    int fileBytes = (int) Math.min(files.disk().sizeBytes(path), Integer.MAX_VALUE);
    boolean shrank = summary != null && fileBytes < summary.extent().sizeBytes();
    if (summary != null && !shrank) {
      segment.restore(summary);
    }
    if (segment.extent().sizeBytes() < fileBytes) {
      adoptRest(segment, fileBytes, shrank || isBeforeLastSummary, shrank);
    }
    if (shrank) {
      LOG.error(
          "{} is shorter than when it was synced. Its records from offset {} on are lost.",
          path,
          segment.extent().nextOffset());
      files.disk().delete(FileKind.SUMMARY.in(folder, segment.baseOffset()));
      files.disk().syncFolder(folder);
    }
  }

  private void adoptRest(Segment segment, int fileBytes, boolean wasSynced, boolean shrank)
      throws IOException {
    Extent known = segment.extent();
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
          segment.adopt(cursor.header());
        }
      } catch (DamagedSegmentException e) {
        if (wasSynced && !(shrank && cursor.isCutShort())) {
          throw e;
        }
        LOG.warn("Cutting a torn write off {} at byte {}", segment.log().path(), cursor.position());
        try (SharedFile.Pin pin = segment.log().pin()) {
          pin.file().truncate(cursor.position());
        }
      }
    }
  }

  /** A power cut can keep a later file's writes and lose an earlier one's. */
  private void dropAfterGap(List<Segment> segments, int index) throws IOException {
    long nextOffset = segments.get(index).extent().nextOffset();
    long follower = index + 1 < segments.size() ? segments.get(index + 1).baseOffset() : nextOffset;
    if (follower != nextOffset && follower > gapsUntil) {
      while (segments.size() > index + 1) {
        Segment later = segments.remove(segments.size() - 1);
        LOG.warn("Deleting {}, which follows a torn write", later.log().path());
        later.delete();
      }
      files.disk().syncFolder(folder);
    }
  }
}
