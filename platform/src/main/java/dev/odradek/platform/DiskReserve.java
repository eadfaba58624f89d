package dev.odradek.platform;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that holds back some of a disk's space for metadata. When another program has filled the
 * disk, the file is shrunk by what each write needs, so that the broker can still start and an
 * operator can still delete topics.
 *
 * <p>Any thread may call it, and no method throws: if the reserve cannot make room, the write
 * itself reports the full disk.
 */
public final class DiskReserve {
  private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);

  private static final long MAX_BYTES = 16 << 20;

  /** Room for the partly used blocks of a write, and for those of its directory. */
  private static final int MARGIN_BYTES = 32 << 10;

  private static final int CHUNK_BYTES = 128 << 10;

  private final Disk disk;
  private final Path directory;
  private final Path path;
  private volatile boolean isAtFullSize;
  private boolean hasWarned;

  /** The least free space that has been seen since the reserve last had its full size. */
  private long leastFreeBytes = Long.MAX_VALUE;

  public DiskReserve(Disk disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
    path = directory.resolve("reserve");
  }

  private static long fullSizeBytesOn(Disk.Space space) {
    return Math.min(MAX_BYTES, space.totalBytes() / 16);
  }

  /** Creates the file or restores its full size, unless that would leave the disk almost full. */
  public void refill() {
    if (!isAtFullSize) {
      try {
        grow();
      } catch (IOException e) {
        LOG.debug("Could not fill {}: {}", path, e.toString());
      }
    }
  }

  private synchronized void grow() throws IOException {
    Disk.Space space = disk.space(directory);
    long fullSizeBytes = fullSizeBytesOn(space);
    long sizeBytes = disk.exists(path) ? disk.sizeBytes(path) : 0;
    if (sizeBytes < fullSizeBytes) {
      if (space.usableBytes() < fullSizeBytes - sizeBytes + fullSizeBytes / 2) {
        return;
      }
      // Zeros would take no space on a disk that compresses. Such disks compress at most 128 KiB at
      // a
      // time, so random bytes that repeat no sooner take their full size.
      var chunk = new byte[CHUNK_BYTES];
      new SplittableRandom().nextBytes(chunk);
      try (DiskFile file = disk.openOrCreate(path)) {
        for (; sizeBytes < fullSizeBytes; sizeBytes += CHUNK_BYTES) {
          int count = (int) Math.min(CHUNK_BYTES, fullSizeBytes - sizeBytes);
          file.write(ByteBuffer.wrap(chunk, 0, count), sizeBytes);
        }
      }
    }
    isAtFullSize = true;
    hasWarned = false;
    leastFreeBytes = Long.MAX_VALUE;
  }

  /**
   * Frees as much as the disk lacks for a write of that size, or all of the reserve if that is
   * less.
   */
  public void makeRoom(long bytes) {
    makeRoom(bytes, false);
  }

  /**
   * Makes room for a write that is not essential, and so may not take the reserve below half of its
   * size. Returns true if the disk lacked room.
   */
  public boolean makeRoomKeepingHalf(long bytes) {
    return makeRoom(bytes, true);
  }

  private boolean makeRoom(long bytes, boolean keepsHalf) {
    try {
      Disk.Space space = disk.space(directory);
      if (space.usableBytes() < bytes + MARGIN_BYTES && disk.exists(path)) {
        shrink(bytes + MARGIN_BYTES, space, keepsHalf ? fullSizeBytesOn(space) / 2 : 0);
        return true;
      }
    } catch (IOException e) {
      LOG.debug("Could not take from {}: {}", path, e.toString());
    }
    return false;
  }

  private synchronized void shrink(long wantedBytes, Disk.Space space, long keptBytes)
      throws IOException {
    // While the blocks reserved for root are in use, the space that earlier calls freed does not
    // show as usable. So it is measured by the growth of the free space.
    leastFreeBytes = Math.min(leastFreeBytes, space.freeBytes());
    long bytes = wantedBytes - Math.max(space.usableBytes(), space.freeBytes() - leastFreeBytes);
    if (bytes <= 0) {
      return;
    }
    try (DiskFile file = disk.open(path)) {
      file.truncate(Math.max(keptBytes, file.sizeBytes() - bytes));
    }
    isAtFullSize = false;
    if (!hasWarned) {
      hasWarned = true;
      LOG.warn(
          "The disk of {} is full, so metadata is written from its reserve. Delete topics or records, shorten their retention, or free space in another way.",
          directory);
    }
  }
}
