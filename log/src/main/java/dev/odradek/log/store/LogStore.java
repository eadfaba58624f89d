package dev.odradek.log.store;

import dev.odradek.log.LogContext;
import dev.odradek.log.PartitionFolder;
import dev.odradek.log.PartitionLog;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The logs in a data folder. One that cannot be opened fails alone. */
public final class LogStore {
  private static final Logger LOG = LoggerFactory.getLogger(LogStore.class);
  private static final Pattern FOLDER_NAME = Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})");

  private final LogContext context;
  private final Path root;
  private final CleanStopMark cleanStopMark;
  private final OptionalLong cleanStopEpoch;
  private final Map<TopicPartition, Uuid> topicIds = new HashMap<>();
  private final Map<TopicPartition, PartitionLog> logs = new HashMap<>();
  private final Map<TopicPartition, CompletableFuture<?>> deletions = new ConcurrentHashMap<>();

  /** Opens every log, and recovers those that need it. */
  public LogStore(LogContext context, Path root) throws IOException {
    this.context = context;
    this.root = root;
    for (Path path : context.disk().list(root)) {
      Matcher name = FOLDER_NAME.matcher(String.valueOf(path.getFileName()));
      if (name.matches() && context.disk().isFolder(path)) {
        load(new TopicPartition(name.group(1), Integer.parseInt(name.group(2))));
      }
    }
    cleanStopMark = new CleanStopMark(context.disk(), root);
    cleanStopEpoch = cleanStopMark.take(logs);
  }

  private void load(TopicPartition partition) throws IOException {
    PartitionFolder folder = folderOf(partition);
    Uuid topicId = folder.topicId();
    if (folder.isMarkedForDeletion() || context.disk().list(folder.path()).isEmpty()) {
      folder.deleteFiles();
    } else if (topicId == null) {
      setAside(partition, "has no topic id");
    } else {
      topicIds.put(partition, topicId);
      try {
        logs.put(partition, new PartitionLog(context, folder));
      } catch (IOException e) {
        LOG.error("{} stays offline: {}", partition, e.getMessage());
      }
    }
  }

  private PartitionFolder folderOf(TopicPartition partition) {
    return new PartitionFolder(context.disk(), root.resolve(partition.toString()));
  }

  /** The broker epoch that last used the folder, if it stopped cleanly and nothing has changed. */
  public OptionalLong cleanStopEpoch() {
    return cleanStopEpoch;
  }

  /** The partitions that have a folder, each with the id of its topic. */
  public Map<TopicPartition, Uuid> stored() {
    return Map.copyOf(topicIds);
  }

  /** The log of a partition, unless it is absent, offline or of an earlier topic of that name. */
  public @Nullable PartitionLog find(TopicPartition partition, Uuid topicId) {
    return topicId.equals(topicIds.get(partition)) ? logs.get(partition) : null;
  }

  /** The partition's log, which is created if it has no folder. */
  public PartitionLog open(TopicPartition partition, Uuid topicId) throws IOException {
    PartitionLog log = find(partition, topicId);
    if (log != null) {
      return log;
    }
    CompletableFuture<?> deletion = deletions.get(partition);
    if (deletion != null) {
      deletion.join();
    }
    PartitionFolder folder = folderOf(partition);
    if (!topicId.equals(topicIds.get(partition))) {
      folder.create(topicId);
      topicIds.put(partition, topicId);
    }
    log = new PartitionLog(context, folder);
    logs.put(partition, log);
    return log;
  }

  /** Closes the log now, and removes its files in the background. */
  public void delete(TopicPartition partition) throws IOException {
    if (forget(partition)) {
      PartitionFolder folder = folderOf(partition);
      folder.markForDeletion();
      var deletion = CompletableFuture.runAsync(() -> deleteFiles(folder), context.background());
      deletions.put(partition, deletion);
      deletion.thenRun(() -> deletions.remove(partition, deletion));
    }
  }

  private static void deleteFiles(PartitionFolder folder) {
    try {
      folder.deleteFiles();
    } catch (IOException e) {
      LOG.error("Could not delete {}; the next start tries again: {}", folder.path(), e.toString());
    }
  }

  /** Moves a folder that must not be served, but that nothing told us to delete. */
  public void setAside(TopicPartition partition, String reason) throws IOException {
    forget(partition);
    Path shelf = root.resolve("set-aside").resolve(Uuid.random().toString());
    context.disk().createFolder(shelf);
    context.disk().rename(folderOf(partition).path(), shelf.resolve(partition.toString()));
    LOG.warn("The folder {} {}. It is now in {}, for you to delete.", partition, reason, shelf);
  }

  private boolean forget(TopicPartition partition) {
    PartitionLog log = logs.remove(partition);
    if (log != null) {
      log.abandon();
    }
    return topicIds.remove(partition) != null;
  }

  /** Syncs and closes every log. If all goes well, the next start knows that nothing was lost. */
  public void close(OptionalLong brokerEpoch) throws IOException {
    boolean allSynced = true;
    for (Map.Entry<TopicPartition, PartitionLog> each : logs.entrySet()) {
      try {
        each.getValue().close();
      } catch (IOException e) {
        LOG.error("Could not sync {}; the next start checks it: {}", each.getKey(), e.toString());
        allSynced = false;
      }
    }
    if (allSynced && brokerEpoch.isPresent()) {
      cleanStopMark.write(brokerEpoch.getAsLong(), logs);
    }
  }
}
