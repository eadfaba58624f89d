package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the file descriptors that a broker's logs hold. Once too many files are open, it closes
 * the unpinned ones that were opened longest ago. They reopen on their next use.
 *
 * <p>This is not a Caffeine cache, because a file can be closed only while no reader has it pinned,
 * and the count has to be exact when {@link #isExhausted} is asked: past the process's limit, the
 * broker could accept no connection.
 */
public final class OpenFileCache {
  private static final int MAX_IDLE_FILES = 2048;

  private final Disk disk;
  private final int softLimit;
  private final int maxDescriptors;
  private volatile int count;
  private final Set<SharedFile> oldestFirst = new LinkedHashSet<>();

  /** Creates a cache whose limit pinned files may exceed by any number. */
  public OpenFileCache(Disk disk, int softLimit) {
    this(disk, softLimit, Integer.MAX_VALUE);
  }

  private OpenFileCache(Disk disk, int softLimit, int maxDescriptors) {
    this.disk = disk;
    this.softLimit = softLimit;
    this.maxDescriptors = maxDescriptors;
  }

  /** Returns a cache that keeps to about that many descriptors, pinned files included. */
  public static OpenFileCache within(Disk disk, int descriptors) {
    return new OpenFileCache(
        disk, Math.min(MAX_IDLE_FILES, descriptors - descriptors / 4), descriptors);
  }

  /**
   * Returns true if so many files are pinned that a read which can be put off should not pin
   * another.
   */
  public boolean isExhausted() {
    return count >= maxDescriptors && closeSurplus() >= maxDescriptors;
  }

  public Disk disk() {
    return disk;
  }

  /** Returns a file that is opened, and created if need be, when it is first pinned. */
  public SharedFile share(Path path) {
    return new SharedFile(this, path);
  }

  synchronized void onOpened(SharedFile file) {
    oldestFirst.add(file);
    closeSurplus();
  }

  /** Closes unpinned files until the soft limit is met, and returns how many are still open. */
  private synchronized int closeSurplus() {
    Iterator<SharedFile> candidates = oldestFirst.iterator();
    while (oldestFirst.size() > softLimit && candidates.hasNext()) {
      if (candidates.next().closeIfIdle()) {
        candidates.remove();
      }
    }
    count = oldestFirst.size();
    return count;
  }

  synchronized void remove(SharedFile file) {
    oldestFirst.remove(file);
    count = oldestFirst.size();
  }
}
