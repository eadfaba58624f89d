package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Closes the files that were opened longest ago once too many are open. They reopen on use. */
public final class OpenFileCache {
  private static final int MAX_IDLE_FILES = 2048;

  private final Disk disk;
  private final int softLimit;
  private final int maxDescriptors;
  private volatile int count;
  private final Set<SharedFile> oldestFirst = new LinkedHashSet<>();

  /** Files that are in use may pass the limit, by any number. */
  public OpenFileCache(Disk disk, int softLimit) {
    this(disk, softLimit, Integer.MAX_VALUE);
  }

  private OpenFileCache(Disk disk, int softLimit, int maxDescriptors) {
    this.disk = disk;
    this.softLimit = softLimit;
    this.maxDescriptors = maxDescriptors;
  }

  /** Keeps to about that many descriptors, with the files that are in use. */
  public static OpenFileCache within(Disk disk, int descriptors) {
    return new OpenFileCache(
        disk, Math.min(MAX_IDLE_FILES, descriptors - descriptors / 4), descriptors);
  }

  /** Whether so many files are in use that a read which can wait should keep no other open. */
  public boolean isExhausted() {
    return count >= maxDescriptors && closeSurplus() >= maxDescriptors;
  }

  public Disk disk() {
    return disk;
  }

  /** A file that is opened, and created if need be, when it is first used. */
  public SharedFile share(Path path) {
    return new SharedFile(this, path);
  }

  synchronized void onOpened(SharedFile file) {
    oldestFirst.add(file);
    closeSurplus();
  }

  /** Returns how many are still open. */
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
