package dev.odradek.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.LogMaintenance;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens and locks the directories in {@code log.dirs} at start-up.
 *
 * <p>The one that holds the local metadata, or else the first that has been used, is put first and
 * has to work. Any other that cannot be used is marked offline, unless this is the broker's first
 * start, which then fails.
 */
public final class LockedLogDirs implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(LockedLogDirs.class);
  private static final String METADATA = "metadata";

  /**
   * With several log directories, each has this file that lists them all, so that an unmounted disk
   * is not taken for a new, empty one.
   */
  private static final String LOG_DIR_LIST = "data-folders";

  private final Disk disk;
  private final List<Path> paths;
  private final Map<Path, LockedLogDir> online = new HashMap<>();
  private final boolean hasMetadata;
  private final List<Path> used;

  public LockedLogDirs(Disk disk, List<Path> configured) {
    this.disk = disk;
    List<Path> holders =
        configured.stream()
            .filter(path -> disk.exists(path.resolve(METADATA).resolve("journal")))
            .toList();
    if (holders.size() > 1) {
      throw new StartupException(
          "The log directories %s and %s each hold a broker's metadata. Nothing was changed. Keep one of them in log.dirs."
              .formatted(holders.get(0), holders.get(1)));
    }
    hasMetadata = !holders.isEmpty();
    used =
        configured.stream()
            .filter(
                path ->
                    disk.exists(path.resolve(LockedLogDir.META_PROPERTIES))
                        && BootstrapMetadata.readFrom(disk, path).isEmpty())
            .toList();
    paths =
        Stream.of(holders, used.subList(0, Math.min(1, used.size())), configured)
            .flatMap(List::stream)
            .distinct()
            .toList();
  }

  public void open(int nodeId) throws IOException {
    paths.forEach(path -> LockedLogDir.rejectIfForeign(disk, path));
    Path logDirList = paths.get(0).resolve(LOG_DIR_LIST);
    List<String> listed =
        disk.exists(logDirList)
            ? new String(disk.readAll(logDirList), UTF_8).lines().toList()
            : List.of();
    for (Path path : paths) {
      if (!path.equals(paths.get(0)) && !used.contains(path) && listed.contains(path.toString())) {
        LOG.error(
            "The log directory {} has been in use, but is now missing or empty, so its partitions are offline. Mount it, and restart. If its records are lost for good, delete {} and restart.",
            path,
            logDirList);
      } else {
        attempt(path, () -> online.put(path, LockedLogDir.open(disk, path, nodeId)));
      }
    }
  }

  public List<Path> paths() {
    return paths;
  }

  public LockedLogDir first() {
    return requireNonNull(online.get(paths.get(0)));
  }

  public Path metadataDir() {
    return paths.get(0).resolve(METADATA);
  }

  /** Returns true if a directory holds the metadata of a broker that runs without ZooKeeper. */
  public boolean hasMetadata() {
    return hasMetadata;
  }

  public boolean isAnyNew() {
    return !used.containsAll(online.keySet());
  }

  /** Returns a directory that has been part of a cluster, if there is one. */
  public Optional<LockedLogDir> anyUsed() {
    return used.stream().map(online::get).filter(Objects::nonNull).findFirst();
  }

  /** Throws if any directory belongs to another cluster. */
  public void requireCluster(String clusterId) {
    online.values().forEach(logDir -> logDir.requireCluster(clusterId));
  }

  public List<LogDir> joinCluster(String clusterId) {
    List<LogDir> dirs = new ArrayList<>();
    for (Path path : paths) {
      LockedLogDir logDir = online.get(path);
      boolean isOnline = logDir != null && attempt(path, () -> logDir.joinCluster(clusterId));
      dirs.add(new LogDir(disk, path, !isOnline));
    }
    dirs.stream()
        .filter(dir -> !dir.isOffline())
        .forEach(
            dir -> attempt(dir.path(), () -> writeLogDirList(dir.path().resolve(LOG_DIR_LIST))));
    return dirs;
  }

  private void writeLogDirList(Path file) throws IOException {
    if (paths.size() == 1) {
      disk.delete(file);
      return;
    }
    byte[] logDirList = paths.stream().map(path -> path + "\n").collect(joining()).getBytes(UTF_8);
    if (!disk.exists(file) || !Arrays.equals(logDirList, disk.readAll(file))) {
      disk.replace(file, logDirList);
    }
  }

  private boolean attempt(Path path, LogMaintenance.Task step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      StartupException failure = LockedLogDir.unusable(path, e);
      if (used.isEmpty() || path.equals(paths.get(0))) {
        throw failure;
      }
      LOG.error("{} Until then, its partitions are offline.", failure.getMessage());
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    for (LockedLogDir logDir : online.values()) {
      logDir.close();
    }
  }
}
