package dev.odradek.log.store;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskReserve;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tracks the free space of one log directory, and keeps the last of it for writes other than
 * records. Any thread may call it.
 */
final class LogDirSpace {
  private static final long MAX_KEPT_BYTES = 64 << 20;
  private static final long MAX_UNCHECKED_BYTES = 8 << 20;

  final Path logDir;
  final DiskReserve reserve;
  private final Disk disk;

  /** How many bytes of records may be written before the free space is checked again. */
  private final AtomicLong uncheckedBytes = new AtomicLong();

  LogDirSpace(Disk disk, Path logDir) {
    this.disk = disk;
    this.logDir = logDir;
    reserve = new DiskReserve(disk, logDir);
  }

  /** Returns false if that many more bytes of records would leave too little free. */
  boolean tryReserveForRecords(long bytes) throws IOException {
    if (uncheckedBytes.addAndGet(-bytes) >= 0) {
      return true;
    }
    Disk.Space space = disk.space(logDir);
    long keptBytes = Math.min(MAX_KEPT_BYTES, space.totalBytes() / 16);
    // Some file systems report a size of 0, and are not limited.
    long spareBytes =
        space.totalBytes() == 0 ? Long.MAX_VALUE : space.usableBytes() - keptBytes - bytes;
    // Only a part of the spare space goes unchecked, because other brokers may be writing to the
    // same disk.
    uncheckedBytes.set(Math.min(MAX_UNCHECKED_BYTES, spareBytes / 8));
    return spareBytes >= 0;
  }

  /** Makes the next write check the free space, which another program may have used meanwhile. */
  void invalidateFreeSpace() {
    uncheckedBytes.set(0);
  }
}
