package dev.odradek.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.Upkeep;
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
 * A broker's data folders, opened and locked. The one that holds the metadata, or else the first
 * that has been used, comes first and has to work. A broker that has run before starts without any
 * other that cannot be used.
 */
public final class DataFolders implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(DataFolders.class);
  private static final String METADATA = "metadata";

  /**
   * In each of several folders, it lists them all. So a disk that is not mounted is not taken for a
   * new one.
   */
  private static final String ROLL = "data-folders";

  private final Disk disk;
  private final List<Path> paths;
  private final Map<Path, DataFolder> working = new HashMap<>();
  private final boolean hasMetadata;
  private final List<Path> used;

  public DataFolders(Disk disk, List<Path> configured) {
    this.disk = disk;
    List<Path> holders =
        configured.stream()
            .filter(path -> disk.exists(path.resolve(METADATA).resolve("journal")))
            .toList();
    if (holders.size() > 1) {
      throw new StartupException(
          "The data folders %s and %s each hold a broker's metadata. Nothing was changed. Keep one of them in log.dirs."
              .formatted(holders.get(0), holders.get(1)));
    }
    hasMetadata = !holders.isEmpty();
    used =
        configured.stream()
            .filter(
                path ->
                    disk.exists(path.resolve(DataFolder.IDENTITY_FILE))
                        && Charter.in(disk, path).isEmpty())
            .toList();
    paths =
        Stream.of(holders, used.subList(0, Math.min(1, used.size())), configured)
            .flatMap(List::stream)
            .distinct()
            .toList();
  }

  public void open(int nodeId) throws IOException {
    paths.forEach(path -> DataFolder.refuseIfForeign(disk, path));
    Path roll = paths.get(0).resolve(ROLL);
    List<String> listed =
        disk.exists(roll) ? new String(disk.readAll(roll), UTF_8).lines().toList() : List.of();
    for (Path path : paths) {
      if (!path.equals(paths.get(0)) && !used.contains(path) && listed.contains(path.toString())) {
        LOG.error(
            "The data folder {} has been in use, but is now missing or empty, so its partitions are offline. Mount it, and restart. If its records are lost for good, delete {} and restart.",
            path,
            roll);
      } else {
        attempt(path, () -> working.put(path, DataFolder.open(disk, path, nodeId)));
      }
    }
  }

  public List<Path> paths() {
    return paths;
  }

  public DataFolder first() {
    return requireNonNull(working.get(paths.get(0)));
  }

  public Path metadataFolder() {
    return paths.get(0).resolve(METADATA);
  }

  /** Whether one holds the metadata of a broker that runs alone. */
  public boolean hasMetadata() {
    return hasMetadata;
  }

  public boolean isAnyNew() {
    return !used.containsAll(working.keySet());
  }

  /** One that has been part of a cluster, if any has. */
  public Optional<DataFolder> anyUsed() {
    return used.stream().map(working::get).filter(Objects::nonNull).findFirst();
  }

  /** Refuses to go on if any is of another cluster. */
  public void requireCluster(String clusterId) {
    working.values().forEach(folder -> folder.requireCluster(clusterId));
  }

  public List<LogDir> joinCluster(String clusterId) {
    List<LogDir> dirs = new ArrayList<>();
    for (Path path : paths) {
      DataFolder folder = working.get(path);
      boolean works = folder != null && attempt(path, () -> folder.joinCluster(clusterId));
      dirs.add(new LogDir(disk, path, !works));
    }
    dirs.stream()
        .filter(dir -> !dir.hasFailed())
        .forEach(dir -> attempt(dir.path(), () -> writeRoll(dir.path().resolve(ROLL))));
    return dirs;
  }

  private void writeRoll(Path file) throws IOException {
    if (paths.size() == 1) {
      disk.delete(file);
      return;
    }
    byte[] roll = paths.stream().map(path -> path + "\n").collect(joining()).getBytes(UTF_8);
    if (!disk.exists(file) || !Arrays.equals(roll, disk.readAll(file))) {
      disk.replace(file, roll);
    }
  }

  private boolean attempt(Path path, Upkeep.Task step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      StartupException failure = DataFolder.unusable(path, e);
      if (used.isEmpty() || path.equals(paths.get(0))) {
        throw failure;
      }
      LOG.error("{} Until then, its partitions are offline.", failure.getMessage());
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    for (DataFolder folder : working.values()) {
      folder.close();
    }
  }
}
