package dev.odradek.log.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.LogContext;
import dev.odradek.log.PartitionFolder;
import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The logs in a broker's data folders. A log or a folder that fails, fails alone. */
public final class LogStore {
  private static final Logger LOG = LoggerFactory.getLogger(LogStore.class);
  private static final int MAX_CLOSERS = 16;
  private static final int LOGS_PER_CLOSER = 8;

  private final LogContext context;
  private final List<LogDir> dirs;
  private final CleanStopMark cleanStopMark;
  private final HighWatermarkFile highWatermarks;
  private final OptionalLong cleanStopEpoch;
  private final Map<LogName, PartitionLog> logs;
  private final Map<LogName, PartitionFolder> unopened;
  private final Map<TopicPartition, CompletableFuture<?>> deletions = new ConcurrentHashMap<>();

  /** Opens every log, and recovers those that need it. The first folder has to work. */
  public LogStore(LogContext context, List<LogDir> dirs) throws IOException {
    this.context = context;
    this.dirs = dirs;
    var loader = new LogLoader(context);
    logs = loader.opened;
    unopened = loader.broken;
    loader.load(dirs.get(0));
    for (LogDir dir : dirs.subList(1, dirs.size())) {
      try {
        if (!dir.hasFailed()) {
          loader.load(dir);
        }
      } catch (IOException e) {
        fail(dir, e.toString());
      }
    }
    // The copy that opened may be the shorter one.
    unopened.keySet().stream()
        .map(logs::remove)
        .filter(Objects::nonNull)
        .forEach(PartitionLog::abandon);
    cleanStopMark = new CleanStopMark(context.disk(), dirs.get(0).path());
    cleanStopEpoch = cleanStopMark.take(logs);
    highWatermarks = new HighWatermarkFile(context.disk(), dirs.get(0).path());
    highWatermarks.restore(logs);
  }

  /** Notes how far these logs are committed, in the place of all that was noted before. */
  public void storeHighWatermarks(Map<LogName, PartitionLog> replicated) throws IOException {
    highWatermarks.store(replicated);
  }

  public List<LogDir> dirs() {
    return dirs;
  }

  /** The broker epoch that last used the folders, if it stopped cleanly and nothing has changed. */
  public OptionalLong cleanStopEpoch() {
    return cleanStopEpoch;
  }

  /** The logs that have a folder, whether or not they could be opened. */
  public synchronized List<LogName> stored() {
    return Stream.concat(logs.keySet().stream(), unopened.keySet().stream()).toList();
  }

  /**
   * Whether the log may have records that cannot be reached: it did not open, or a data folder has
   * failed.
   */
  public synchronized boolean isUnreachable(LogName name) {
    return !logs.containsKey(name)
        && (unopened.containsKey(name) || dirs.stream().anyMatch(LogDir::hasFailed));
  }

  public synchronized @Nullable PartitionLog find(LogName name) {
    return logs.get(name);
  }

  /** Deals out folders for new logs, always the working one that has the fewest. */
  public synchronized Supplier<LogDir> dealer() {
    Map<LogDir, Long> counts = new LinkedHashMap<>();
    for (LogDir dir : dirs) {
      if (!dir.hasFailed()) {
        counts.put(
            dir,
            dirs.size() == 1
                ? 0
                : logs.values().stream().filter(log -> dir.holds(log.folder())).count());
      }
    }
    return () -> {
      LogDir emptiest =
          counts.entrySet().stream()
              .min(Map.Entry.comparingByValue())
              .map(Map.Entry::getKey)
              .orElse(dirs.get(0));
      counts.merge(emptiest, 1L, Long::sum);
      return emptiest;
    };
  }

  /** The log, which is created in the next of the dealer's folders if it has none. */
  public synchronized PartitionLog open(LogName name, Supplier<LogDir> dealer) throws IOException {
    PartitionLog log = logs.get(name);
    if (log != null) {
      return log;
    }
    deletions.getOrDefault(name.partition(), completedFuture(null)).join();
    PartitionFolder folder = unopened.get(name);
    if (folder == null) {
      LogDir dir = dealer.get();
      if (dir.hasFailed()) {
        throw new IOException("every data folder has failed");
      }
      folder = dir.folderOf(name.partition());
      folder.create(name.topicId());
      unopened.put(name, folder);
    }
    log = new PartitionLog(context, folder);
    unopened.remove(name);
    logs.put(name, log);
    return log;
  }

  /** Closes the log now, and removes its files in the background. */
  public synchronized void delete(LogName name) throws IOException {
    PartitionLog log = logs.get(name);
    PartitionFolder folder = forget(name);
    if (folder != null) {
      folder.markForDeletion();
      var deletion =
          CompletableFuture.runAsync(() -> deleteFiles(log, folder), context.background());
      deletions.put(name.partition(), deletion);
      deletion.thenRun(() -> deletions.remove(name.partition(), deletion));
    }
  }

  private static void deleteFiles(@Nullable PartitionLog log, PartitionFolder folder) {
    if (log != null) {
      log.upkeep().awaitIdle();
    }
    try {
      folder.deleteFiles();
    } catch (IOException e) {
      LOG.error("Could not delete {}; the next start tries again: {}", folder.path(), e.toString());
    }
  }

  /** Moves a folder that must not be served, but that nothing told us to delete. */
  public synchronized void setAside(LogName name, String reason) throws IOException {
    requireNonNull(forget(name)).setAside(reason);
  }

  private @Nullable PartitionFolder forget(LogName name) {
    PartitionLog log = logs.remove(name);
    if (log == null) {
      return unopened.remove(name);
    }
    log.abandon();
    return log.folder();
  }

  /** Closes the logs of every folder that has gone, since open files would still take writes. */
  public List<LogName> dropFailedDirs() {
    return dirs.stream()
        .filter(dir -> !dir.hasFailed() && !dir.isStillThere())
        .flatMap(dir -> fail(dir, "it is gone, or can no longer be written").stream())
        .toList();
  }

  private synchronized List<LogName> fail(LogDir dir, String reason) {
    LOG.error(
        "The data folder {} has failed: {}. Its partitions are offline until it is mended and the broker restarts.",
        dir.path(),
        reason);
    dir.fail();
    List<LogName> lost =
        logs.entrySet().stream()
            .filter(each -> dir.holds(each.getValue().folder()))
            .map(Map.Entry::getKey)
            .toList();
    lost.forEach(name -> unopened.put(name, requireNonNull(forget(name))));
    return lost;
  }

  /** Closes every log as the death of the process would. */
  public synchronized void abandon() {
    logs.values().forEach(PartitionLog::abandon);
  }

  /** Syncs and closes every log. If all goes well, the next start knows that nothing was lost. */
  public void close(OptionalLong brokerEpoch) throws IOException {
    close(brokerEpoch, Threads.elastic("closing"));
  }

  /** Takes the executor, which has to give each task a thread at once. */
  public synchronized void close(OptionalLong brokerEpoch, ExecutorService threads)
      throws IOException {
    Queue<PartitionLog> waiting = new ConcurrentLinkedQueue<>(logs.values());
    var synced = new AtomicInteger();
    Runnable closer =
        () -> {
          for (PartitionLog log = waiting.poll(); log != null; log = waiting.poll()) {
            synced.addAndGet(close(log) ? 1 : 0);
          }
        };
    try {
      // A file system commits the syncs that come together in one write. This thread is a closer
      // too.
      for (int i = 1; i < Math.min(MAX_CLOSERS, logs.size() / LOGS_PER_CLOSER); i++) {
        threads.execute(closer);
      }
      closer.run();
    } finally {
      Threads.finish(threads);
    }
    boolean allSynced = synced.get() == logs.size() && dirs.stream().noneMatch(LogDir::hasFailed);
    if (allSynced && brokerEpoch.isPresent()) {
      cleanStopMark.write(brokerEpoch.getAsLong(), logs);
    }
  }

  private static boolean close(PartitionLog log) {
    try {
      log.close();
      return true;
    } catch (IOException e) {
      LOG.error(
          "Could not sync {}; the next start checks it: {}", log.folder().path(), e.toString());
      return false;
    }
  }
}
