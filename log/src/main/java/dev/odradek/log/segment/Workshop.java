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
public record Workshop(Disk disk, Path home) {
  public Path path() {
    return home.resolve("cleaning");
  }

  public void open() throws IOException {
    disk.createFolder(path());
    disk.syncFolder(home);
  }

  public void prepare(Segment segment) throws IOException {
    if (disk.exists(FileKind.ABORT_INDEX.in(home, segment.baseOffset()))) {
      disk.openOrCreate(FileKind.ABORT_INDEX.in(path(), segment.baseOffset()))
          .close(); // To replace it.
    }
    Summary summary = segment.summarize();
    segment.sync();
    segment.save(summary);
  }

  public void commit(long untilOffset) throws IOException {
    disk.openOrCreate(FileKind.SWAP.in(path(), untilOffset)).close();
    disk.syncFolder(path());
  }

  /** Takes a commit back, if there is one. None of its files may have been moved. */
  public void withdraw(long untilOffset) throws IOException {
    disk.delete(FileKind.SWAP.in(path(), untilOffset));
    disk.syncFolder(path());
  }

  /** Every step can be repeated. The summary is moved last, as it tells a start the base offset. */
  public void finish(long baseOffset, long untilOffset) throws IOException {
    for (long replaced : FileKind.LOG.offsetsAmong(disk.list(home))) {
      if (replaced > baseOffset && replaced < untilOffset) {
        FileKind.deleteSegment(disk, home, replaced);
      }
    }
    for (FileKind kind :
        List.of(FileKind.OFFSET_INDEX, FileKind.TIME_INDEX, FileKind.ABORT_INDEX, FileKind.LOG)) {
      if (disk.exists(kind.in(path(), baseOffset))) {
        disk.rename(kind.in(path(), baseOffset), kind.in(home, baseOffset));
      }
    }
    disk.syncFolder(home);
    disk.rename(FileKind.SUMMARY.in(path(), baseOffset), FileKind.SUMMARY.in(home, baseOffset));
    disk.syncFolder(home);
    withdraw(untilOffset);
  }

  public void recover() throws IOException {
    if (disk.exists(path())) {
      List<Path> entries = disk.list(path());
      for (long untilOffset : FileKind.SWAP.offsetsAmong(entries)) {
        for (long baseOffset : FileKind.SUMMARY.offsetsAmong(entries)) {
          finish(baseOffset, untilOffset);
        }
        withdraw(untilOffset);
      }
      discard();
    }
  }

  /** Removes the folder, unless a committed swap still needs it. */
  public void discard() throws IOException {
    if (disk.exists(path()) && FileKind.SWAP.offsetsAmong(disk.list(path())).isEmpty()) {
      disk.deleteTree(path());
    }
  }
}
