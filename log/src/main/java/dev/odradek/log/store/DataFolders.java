package dev.odradek.log.store;

import static java.util.Objects.requireNonNull;

import dev.odradek.log.Upkeep;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's data folders, opened and locked. The one that holds the metadata comes first and has
 * to work. Once a broker has its metadata, it starts without any other that cannot be used.
 */
public final class DataFolders implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(DataFolders.class);
  private static final String METADATA = "metadata";

  private final Disk disk;
  private final List<Path> paths;
  private final Map<Path, DataFolder> working = new HashMap<>();
  private final boolean isNew;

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
    isNew = holders.isEmpty();
    paths = Stream.concat(holders.stream(), configured.stream()).distinct().toList();
  }

  public void open(int nodeId) {
    for (Path path : paths) {
      attempt(path, () -> working.put(path, DataFolder.open(disk, path, nodeId)));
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

  /** Refuses to go on if any folder has been part of a cluster. */
  public void requireUnused() {
    for (DataFolder folder : working.values()) {
      if (folder.clusterId() != null) {
        throw new StartupException(
            "The data folder %s has lost its metadata/journal, which lists its topics. Nothing was changed. Restore that file, add the folder that has it to log.dirs, or choose an empty folder."
                .formatted(folder.path()));
      }
    }
  }

  public List<LogDir> joinCluster(String clusterId) {
    List<LogDir> dirs = new ArrayList<>();
    for (Path path : paths) {
      DataFolder folder = working.get(path);
      boolean works = folder != null && attempt(path, () -> folder.joinCluster(clusterId));
      dirs.add(new LogDir(disk, path, !works));
    }
    return dirs;
  }

  private boolean attempt(Path path, Upkeep.Task step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      StartupException failure = DataFolder.unusable(path, e);
      if (isNew || path.equals(paths.get(0))) {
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
