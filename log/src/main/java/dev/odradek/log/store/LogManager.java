package dev.odradek.log.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.LogResources;
import dev.odradek.log.PartitionDir;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.SetAsideDir;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens, creates, deletes and closes the logs in a broker's log directories. A log or a directory
 * that fails goes offline without affecting the others.
 */
public final class LogManager {
  private static final Logger LOG = LoggerFactory.getLogger(LogManager.class);

  private final LogResources resources;
  private final List<LogDir> dirs;
  private final CleanShutdownFile cleanShutdownFile;
  private final HighWatermarkCheckpoint highWatermarks;
  private final OptionalLong cleanShutdownEpoch;
  private final Map<TopicIdPartition, PartitionLog> logs;
  private final Map<TopicIdPartition, PartitionDir> unopened;
  private final Map<TopicPartition, CompletableFuture<?>> deletions = new ConcurrentHashMap<>();

  private long deletedCount;

  /** Opens every log, and recovers those that need it. The first directory has to work. */
  public LogManager(LogResources resources, List<LogDir> dirs) throws IOException {
    this.resources = resources;
    this.dirs = dirs;
    var loader = new LogLoader(resources);
    logs = loader.opened;
    unopened = loader.unopened;
    loader.load(dirs.get(0));
    for (LogDir dir : dirs.subList(1, dirs.size())) {
      try {
        if (!dir.isOffline()) {
          loader.load(dir);
        }
      } catch (IOException e) {
        markOffline(dir, e.toString());
      }
    }
    // If a log dir move left two copies and only one opened, that may be the shorter, so the log
    // stays offline.
    unopened.keySet().stream()
        .map(logs::remove)
        .filter(Objects::nonNull)
        .forEach(PartitionLog::closeWithoutFlush);
    cleanShutdownFile = new CleanShutdownFile(resources.disk(), dirs.get(0).path());
    cleanShutdownEpoch = cleanShutdownFile.consume(logs);
    highWatermarks = new HighWatermarkCheckpoint(resources.disk(), dirs.get(0).path());
    highWatermarks.restore(logs);
  }

  /** Checkpoints the high watermarks of these logs, in place of all earlier ones. */
  public void checkpointHighWatermarks(Map<TopicIdPartition, PartitionLog> replicated)
      throws IOException {
    highWatermarks.store(replicated);
  }

  public List<LogDir> dirs() {
    return dirs;
  }

  /** Cordons exactly the log directories that have these paths. */
  public void cordon(List<Path> paths) {
    dirs.forEach(dir -> dir.setCordoned(paths.contains(dir.path())));
  }

  /** Returns the previous broker epoch, if that shutdown was clean and no log has changed since. */
  public OptionalLong cleanShutdownEpoch() {
    return cleanShutdownEpoch;
  }

  /** Returns the logs that have a directory, whether or not they could be opened. */
  public synchronized List<TopicIdPartition> stored() {
    return Stream.concat(logs.keySet().stream(), unopened.keySet().stream()).toList();
  }

  /**
   * Returns true if the log is not open but may have records: it failed to open, or some log
   * directory is offline.
   */
  public synchronized boolean isUnreachable(TopicIdPartition name) {
    return !logs.containsKey(name)
        && (unopened.containsKey(name) || dirs.stream().anyMatch(LogDir::isOffline));
  }

  public synchronized @Nullable PartitionLog find(TopicIdPartition name) {
    return logs.get(name);
  }

  /**
   * Returns a supplier of log directories for a series of new logs. It always picks the online one
   * with the fewest logs, and a cordoned one only if there is no other.
   */
  public synchronized Supplier<LogDir> logDirSelector() {
    Map<LogDir, Long> counts = new LinkedHashMap<>();
    for (LogDir dir : dirs) {
      if (!dir.isOffline()) {
        counts.put(
            dir,
            dirs.size() == 1
                ? 0
                : logs.values().stream().filter(log -> dir.holds(log.dir())).count());
      }
    }
    return () -> {
      LogDir emptiest =
          counts.entrySet().stream()
              .min(
                  Comparator.comparing((Map.Entry<LogDir, Long> each) -> each.getKey().isCordoned())
                      .thenComparing(Map.Entry::getValue))
              .map(Map.Entry::getKey)
              .orElse(dirs.get(0));
      counts.merge(emptiest, 1L, Long::sum);
      return emptiest;
    };
  }

  /** Returns the log. If there is none, it is created in the selector's next log directory. */
  public synchronized PartitionLog getOrCreate(
      TopicIdPartition name, Supplier<LogDir> logDirSelector) throws IOException {
    PartitionLog log = logs.get(name);
    if (log != null) {
      return log;
    }
    deletions.getOrDefault(name.partition(), completedFuture(null)).join();
    PartitionDir partitionDir = unopened.get(name);
    if (partitionDir == null) {
      LogDir dir = logDirSelector.get();
      if (dir.isOffline()) {
        throw new IOException("every log directory has failed");
      }
      log = PartitionLog.create(resources, dir.newPartitionDir(name.partition()), name.topicId());
    } else {
      log = new PartitionLog(resources, partitionDir);
    }
    unopened.remove(name);
    logs.put(name, log);
    return log;
  }

  /** Closes the log and marks it for deletion at once, and removes its files in the background. */
  public synchronized void delete(TopicIdPartition name) throws IOException {
    PartitionLog log = logs.get(name);
    PartitionDir partitionDir = closeAndRemove(name);
    if (partitionDir != null) {

      PartitionDir moved =
          log == null || log.maintenance().isIdle() ? moveOutOfTheWay(name, partitionDir) : null;
      if (moved != null) {
        resources.background().execute(() -> deleteFiles(null, moved));
        return;
      }
      partitionDir.markForDeletion();
      var deletion =
          CompletableFuture.runAsync(() -> deleteFiles(log, partitionDir), resources.background());
      deletions.put(name.partition(), deletion);
      deletion.thenRun(() -> deletions.remove(name.partition(), deletion));
    }
  }

  /**
   * Gives a directory the name of a deleted one, so that a new topic of the same name need not wait
   * until its files are gone. Returns null if it cannot, as when the name would be too long.
   */
  private @Nullable PartitionDir moveOutOfTheWay(TopicIdPartition name, PartitionDir partitionDir) {
    Path target =
        partitionDir
            .path()
            .resolveSibling(name.partition() + LogLoader.DELETED_INFIX + ++deletedCount);
    try {
      resources.disk().rename(partitionDir.path(), target);
      return new PartitionDir(resources.disk(), target);
    } catch (IOException e) {
      return null;
    }
  }

  private static void deleteFiles(@Nullable PartitionLog log, PartitionDir partitionDir) {
    if (log != null) {
      log.maintenance().awaitIdle();
    }
    try {
      partitionDir.deleteFiles();
    } catch (IOException e) {
      LOG.error(
          "Could not delete {}; the next start tries again: {}", partitionDir.path(), e.toString());
    }
  }

  /** Moves a log that must not be served, but that nobody asked to delete, to {@code set-aside}. */
  public synchronized void setAside(TopicIdPartition name, String reason) throws IOException {
    SetAsideDir.move(requireNonNull(closeAndRemove(name)), reason);
  }

  private @Nullable PartitionDir closeAndRemove(TopicIdPartition name) {
    PartitionLog log = logs.remove(name);
    if (log == null) {
      return unopened.remove(name);
    }
    log.closeWithoutFlush();
    return log.dir();
  }

  /**
   * Takes each log directory that is no longer writable offline, and returns its logs. They are
   * closed, because their open files would still accept writes.
   */
  public List<TopicIdPartition> checkLogDirs() {
    return dirs.stream()
        .filter(dir -> !dir.isOffline() && !dir.isWritable())
        .flatMap(dir -> markOffline(dir, "it is gone, or can no longer be written").stream())
        .toList();
  }

  private synchronized List<TopicIdPartition> markOffline(LogDir dir, String reason) {
    LOG.error(
        "The log directory {} has failed: {}. Its partitions are offline until it is mended and the broker restarts.",
        dir.path(),
        reason);
    dir.markOffline();
    List<TopicIdPartition> lost =
        logs.entrySet().stream()
            .filter(each -> dir.holds(each.getValue().dir()))
            .map(Map.Entry::getKey)
            .toList();
    lost.forEach(name -> unopened.put(name, requireNonNull(closeAndRemove(name))));
    return lost;
  }

  /** Closes every log without writing anything, as a crash of the process would. */
  public synchronized void closeWithoutFlush() {
    logs.values().forEach(PartitionLog::closeWithoutFlush);
  }

  /**
   * Flushes and closes every log. If that succeeds for all of them, it writes the {@link
   * CleanShutdownFile}.
   */
  public void close(OptionalLong brokerEpoch) throws IOException {
    close(brokerEpoch, Threads.elastic("closing"));
  }

  /**
   * Closes the logs on the executor, which has to give each task a thread at once, and then shuts
   * that down.
   */
  public synchronized void close(OptionalLong brokerEpoch, ExecutorService threads)
      throws IOException {
    boolean allFlushed =
        LogCloser.closeAll(logs.values(), threads) && dirs.stream().noneMatch(LogDir::isOffline);
    if (allFlushed && brokerEpoch.isPresent()) {
      cleanShutdownFile.write(brokerEpoch.getAsLong(), logs);
    }
  }
}
