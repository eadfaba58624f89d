package dev.odradek.log.segment;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The {@code cleaning} directory inside a partition's own, in which the cleaner builds a segment,
 * and the protocol that swaps that segment in.
 *
 * <p>A swap replaces several files, so no single rename can make it atomic. The new segment is
 * first fsynced here. Creating an empty {@code .swap} file beside it then commits the swap. That
 * file is named for the first offset that the new segment does not replace. After that, the old
 * segments are deleted and the new files are moved up.
 *
 * <p>Recovery completes a swap that has a {@code .swap} file, and discards anything else here.
 * After a crash, the log therefore has either all of the old segments or the new one.
 */
public record CleanerStagingDir(Disk disk, Path partitionDir) {
  public Path path() {
    return partitionDir.resolve("cleaning");
  }

  public void create() throws IOException {
    disk.createDirectory(path());
    disk.fsyncDirectory(partitionDir);
  }

  /** Makes the staged segment and its summary durable. */
  public void prepare(LogSegment segment) throws IOException {
    if (disk.exists(LogFileType.TXN_INDEX.in(partitionDir, segment.baseOffset()))) {
      // The old segment's transaction index has to be overwritten, even if the new segment has no
      // entry for one.
      disk.openOrCreate(LogFileType.TXN_INDEX.in(path(), segment.baseOffset())).close();
    }
    SegmentSummary summary = segment.summarize();
    segment.fsync();
    segment.writeSummary(summary);
  }

  /** Commits the swap. From here on, recovery completes it. */
  public void commit(long untilOffset) throws IOException {
    disk.openOrCreate(LogFileType.SWAP.in(path(), untilOffset)).close();
    disk.fsyncDirectory(path());
  }

  /**
   * Deletes the {@code .swap} file, if there is one. That undoes the commit if no file has been
   * moved yet.
   */
  public void removeSwapFile(long untilOffset) throws IOException {
    disk.delete(LogFileType.SWAP.in(path(), untilOffset));
    disk.fsyncDirectory(path());
  }

  /**
   * Deletes the replaced segments and moves the staged one up. Every step can be repeated after a
   * crash. The summary is moved last, because recovery takes the base offset from its name.
   */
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

  /** Removes the directory, unless a committed swap still needs it. */
  public void discard() throws IOException {
    if (disk.exists(path()) && LogFileType.SWAP.offsetsAmong(disk.list(path())).isEmpty()) {
      disk.deleteTree(path());
    }
  }
}
