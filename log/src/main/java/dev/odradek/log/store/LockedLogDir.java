package dev.odradek.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.Uuid;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A log directory that this broker has locked, and its {@code meta.properties}: the cluster, broker
 * and directory ids, and the version of the storage format.
 */
public final class LockedLogDir implements Closeable {
  static final String META_PROPERTIES = "meta.properties";
  static final int FORMAT = 1;

  private final Disk disk;
  private final Path path;
  private final int nodeId;
  private final Closeable lock;
  private Uuid directoryId = Uuid.random();
  private @Nullable String clusterId;

  private LockedLogDir(Disk disk, Path path, int nodeId, Closeable lock) {
    this.disk = disk;
    this.path = path;
    this.nodeId = nodeId;
    this.lock = lock;
  }

  /** Returns the directory's {@code meta.properties}, which is empty if there is no such file. */
  public static Properties readMetaProperties(Disk disk, Path path) throws IOException {
    var stored = new Properties();
    if (disk.exists(path.resolve(META_PROPERTIES))) {
      try {
        stored.load(new ByteArrayInputStream(disk.readAll(path.resolve(META_PROPERTIES))));
      } catch (IllegalArgumentException e) {
        throw new IOException("its meta.properties is damaged", e);
      }
    }
    return stored;
  }

  /**
   * Throws if the directory was written by Apache Kafka or by a later release. It writes nothing,
   * and needs no permission to.
   */
  public static void rejectIfForeign(Disk disk, Path path) {
    Properties stored;
    try {
      stored = readMetaProperties(disk, path);
    } catch (IOException e) {
      return; // The error is reported when the directory is opened.
    }
    if (stored.containsKey("version") && !stored.containsKey("odradek.format")) {
      throw new StartupException(
          "The log directory %s was set up by Apache Kafka. Nothing was changed. Choose an empty directory or a new volume, and copy the topics over with MirrorMaker, as docs/moving-in.md shows."
              .formatted(path));
    }
    String format = stored.getProperty("odradek.format", "").strip();
    if (format.matches("\\d{1,9}") && Integer.parseInt(format) > FORMAT) {
      throw startupError(
          path, "was written by a later release of Odradek", "Start that release on it");
    }
  }

  /** Locks the directory against other brokers, creating it if it is absent. */
  public static Closeable lock(Disk disk, Path path) throws IOException {
    disk.createDirectory(path);
    Closeable lock = disk.tryLock(path.resolve(".lock"));
    if (lock == null) {
      throw new StartupException(
          "Another broker is using the log directory %s. Stop it, or choose another directory with --data-dir or log.dirs."
              .formatted(path));
    }
    return lock;
  }

  /** Locks the directory against other brokers, creating it if it is absent. */
  public static LockedLogDir open(Disk disk, Path path, int nodeId) throws IOException {
    rejectIfForeign(disk, path);
    Closeable lock = lock(disk, path);
    var logDir = new LockedLogDir(disk, path, nodeId, lock);
    try {
      logDir.loadIds();
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
    return logDir;
  }

  /** Returns the error for the operator when start-up fails on a file in the directory. */
  public static StartupException unusable(Path path, IOException cause) {
    String reason =
        cause instanceof AccessDeniedException
            ? "permission is denied for " + cause.getMessage()
            : cause instanceof FileAlreadyExistsException
                ? cause.getMessage() + " is not a directory"
                : cause instanceof NoSuchFileException
                    ? cause.getMessage() + " cannot be created"
                    : cause.getMessage();
    return new StartupException(
        "Cannot use the log directory %s: %s. Make it a writable directory with free space, or choose another with --data-dir or log.dirs."
            .formatted(path, reason),
        cause);
  }

  private Path metaPropertiesFile() {
    return path.resolve(META_PROPERTIES);
  }

  private void loadIds() throws IOException {
    if (!disk.exists(metaPropertiesFile())) {
      return;
    }
    Properties stored = readMetaProperties(disk, path);
    try {
      if (Integer.parseInt(required(stored, "odradek.format")) != FORMAT) {
        throw new IllegalArgumentException("odradek.format is no known format");
      }
      if (stored.containsKey(BootstrapMetadata.UNUSED_KEY)) {
        return;
      }
      int owner = Integer.parseInt(required(stored, "node.id"));
      if (owner != nodeId) {
        throw startupError(
            path,
            "belongs to broker " + owner + ", but node.id is " + nodeId,
            "Set node.id=" + owner + ", or choose an empty directory");
      }
      directoryId = Uuid.parse(required(stored, "directory.id"));
      clusterId = required(stored, "cluster.id");
    } catch (IllegalArgumentException e) {
      throw startupError(
          path, "has a damaged meta.properties (" + e.getMessage() + ")", "Restore it from a copy");
    }
  }

  private static String required(Properties stored, String key) {
    String value = stored.getProperty(key);
    if (value == null) {
      throw new IllegalArgumentException(key + " is missing");
    }
    return value.strip();
  }

  private static StartupException startupError(Path path, String cause, String cure) {
    return new StartupException(
        "The log directory " + path + " " + cause + ". Nothing was changed. " + cure + ".");
  }

  public Path path() {
    return path;
  }

  public Uuid directoryId() {
    return directoryId;
  }

  /** Returns the cluster id, or null until the directory has joined a cluster. */
  public @Nullable String clusterId() {
    return clusterId;
  }

  public void joinCluster(String id) throws IOException {
    if (clusterId == null) {
      String text =
          "version=1\nodradek.format="
              + FORMAT
              + "\ncluster.id="
              + id
              + "\nnode.id="
              + nodeId
              + "\ndirectory.id="
              + directoryId
              + "\n";
      disk.replace(metaPropertiesFile(), text.getBytes(UTF_8));
      clusterId = id;
    }
  }

  void requireCluster(String id) {
    if (clusterId != null && !clusterId.equals(id)) {
      throw startupError(
          path,
          "holds data of cluster " + clusterId + ", but the metadata is of cluster " + id,
          "Check zookeeper.connect and its chroot, or restore the metadata that belongs to it. To join as a new broker, choose an empty directory");
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
