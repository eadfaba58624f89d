package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Closes the files that were opened longest ago once too many are open. They reopen on use. */
public final class OpenFiles {
  private final Disk disk;
  private final int limit;
  private final Set<SharedFile> oldestFirst = new LinkedHashSet<>();

  public OpenFiles(Disk disk, int limit) {
    this.disk = disk;
    this.limit = limit;
  }

  public Disk disk() {
    return disk;
  }

  /** A file that is opened, and created if need be, when it is first used. */
  public SharedFile share(Path path) {
    return new SharedFile(this, path);
  }

  synchronized void opened(SharedFile file) {
    oldestFirst.add(file);
    Iterator<SharedFile> candidates = oldestFirst.iterator();
    while (oldestFirst.size() > limit && candidates.hasNext()) {
      if (candidates.next().closeIfIdle()) {
        candidates.remove();
      }
    }
  }

  synchronized void forget(SharedFile file) {
    oldestFirst.remove(file);
  }
}
