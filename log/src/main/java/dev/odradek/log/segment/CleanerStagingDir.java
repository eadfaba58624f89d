package dev.odradek.log.segment;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The folder in which compaction builds a segment, inside the partition's own.
 *
 * <p>An empty {@code .swap} file commits the segment beside it, and is named for the first offset
 * that it does not replace. A start that finds one finishes the swap. Anything else is thrown away.
 */
public record CleanerStagingDir(Disk disk, Path partitionDir) {
  public Path path() {
    return partitionDir.resolve("cleaning");
  }

  public void create() throws IOException {
    disk.createDirectory(path());
    disk.fsyncDirectory(partitionDir);
  }

  public void prepare(LogSegment segment) throws IOException {
    if (disk.exists(LogFileType.TXN_INDEX.in(partitionDir, segment.baseOffset()))) {
      disk.openOrCreate(LogFileType.TXN_INDEX.in(path(), segment.baseOffset()))
          .close(); // To replace it.
    }
    SegmentSummary summary = segment.summarize();
    segment.fsync();
    segment.writeSummary(summary);
  }

  public void commit(long untilOffset) throws IOException {
    disk.openOrCreate(LogFileType.SWAP.in(path(), untilOffset)).close();
    disk.fsyncDirectory(path());
  }

  /** Takes a commit back, if there is one. None of its files may have been moved. */
  public void removeSwapFile(long untilOffset) throws IOException {
    disk.delete(LogFileType.SWAP.in(path(), untilOffset));
    disk.fsyncDirectory(path());
  }

  /** Every step can be repeated. The summary is moved last, as it tells a start the base offset. */
  public void completeSwap(long baseOffset, long untilOffset) throws IOException {
    for (long replaced : LogFileType.LOG.offsetsAmong(disk.list(partitionDir))) {
      if (replaced > baseOffset && replaced < untilOffset) {
        LogFileType.deleteSegment(disk, partitionDir, replaced);
      }
    }
    for (LogFileType type :
        List.of(
            LogFileType.OFFSET_INDEX,
            LogFileType.TIME_INDEX,
            LogFileType.TXN_INDEX,
            LogFileType.LOG)) {
      if (disk.exists(type.in(path(), baseOffset))) {
        disk.rename(type.in(path(), baseOffset), type.in(partitionDir, baseOffset));
      }
    }
    disk.fsyncDirectory(partitionDir);
    disk.rename(
        LogFileType.SUMMARY.in(path(), baseOffset),
        LogFileType.SUMMARY.in(partitionDir, baseOffset));
    disk.fsyncDirectory(partitionDir);
    removeSwapFile(untilOffset);
  }

  public void recover() throws IOException {
    if (disk.exists(path())) {
      List<Path> entries = disk.list(path());
      for (long untilOffset : LogFileType.SWAP.offsetsAmong(entries)) {
        for (long baseOffset : LogFileType.SUMMARY.offsetsAmong(entries)) {
          completeSwap(baseOffset, untilOffset);
        }
        removeSwapFile(untilOffset);
      }
      discard();
    }
  }

  /** Removes the folder, unless a committed swap still needs it. */
  public void discard() throws IOException {
    if (disk.exists(path()) && LogFileType.SWAP.offsetsAmong(disk.list(path())).isEmpty()) {
      disk.deleteTree(path());
    }
  }
}
