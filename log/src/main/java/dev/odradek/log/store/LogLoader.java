package dev.odradek.log.store;

import dev.odradek.log.LogResources;
import dev.odradek.log.PartitionDir;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.SetAsideDir;
import dev.odradek.platform.PeriodicTask;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds and opens the logs in the log directories at start-up, and resolves the deletions and log
 * dir moves that a crash interrupted. {@code LogRecovery} recovers each single log.
 */
final class LogLoader {
  private static final Logger LOG = LoggerFactory.getLogger(LogLoader.class);

  /**
   * A number follows it. The leading zero keeps it apart from the names of topics that differ in
   * case.
   */
  static final String DELETED_INFIX = "~0";

  private static final Pattern PARTITION_DIR_NAME =
      Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})(~\\d+)?");
  private static final long PROGRESS_INTERVAL_MS = 5000;

  final Map<TopicIdPartition, PartitionLog> opened = new HashMap<>();

  /** The logs that could not be opened, and stay offline. */
  final Map<TopicIdPartition, PartitionDir> unopened = new HashMap<>();

  private final LogResources resources;

  private record Progress(Path partitionDir, int number, int total) {}

  private volatile @Nullable Progress progress;

  LogLoader(LogResources resources) {
    this.resources = resources;
  }

  void load(LogDir dir) throws IOException {
    Map<Path, TopicPartition> partitionDirs = new LinkedHashMap<>();
    for (Path path : resources.disk().list(dir.path())) {
      Matcher name = PARTITION_DIR_NAME.matcher(String.valueOf(path.getFileName()));
      if (name.matches() && resources.disk().isDirectory(path)) {
        partitionDirs.put(path, new TopicPartition(name.group(1), Integer.parseInt(name.group(2))));
      }
    }
    if (partitionDirs.isEmpty()) {
      return;
    }
    // A timer reports the progress, because one large partition can take as long as many small
    // ones.
    try (var reports = new PeriodicTask(resources.clock(), Runnable::run, this::report)) {
      reports.every(PROGRESS_INTERVAL_MS);
      int count = 0;
      for (Map.Entry<Path, TopicPartition> each : partitionDirs.entrySet()) {
        progress = new Progress(each.getKey(), ++count, partitionDirs.size());
        load(each.getValue(), dir.partitionDirAt(each.getKey()));
      }
    }
  }

  private void report() {
    Progress now = progress;
    if (now != null) {
      LOG.info(
          "Still opening the logs: {} is number {} of {}", now.partitionDir, now.number, now.total);
    }
  }

  private void load(TopicPartition partition, PartitionDir partitionDir) throws IOException {
    Uuid topicId = partitionDir.topicId();
    if (partitionDir.isMarkedForDeletion()
        || String.valueOf(partitionDir.path().getFileName()).contains(DELETED_INFIX)) {
      partitionDir.deleteFiles();
    } else if (topicId != null) {
      open(new TopicIdPartition(partition, topicId), partitionDir);
    } else if (partitionDir.hasLogFiles()) {
      // Without log files, a directory only looks like a partition's, as photos-2023 does.
      SetAsideDir.move(partitionDir, "has no topic id");
    }
  }

  private void open(TopicIdPartition name, PartitionDir partitionDir) throws IOException {
    PartitionLog log;
    try {
      log = new PartitionLog(resources, partitionDir);
    } catch (IOException e) {
      LOG.error("{} stays offline: {}", name.partition(), e.getMessage());
      unopened.put(name, partitionDir);
      return;
    }
    PartitionLog other = opened.put(name, log);
    if (other != null) { // A crash interrupted a log dir move, and left both copies.
      boolean isOtherLonger = other.view().logEndOffset() > log.view().logEndOffset();
      PartitionLog shorter = isOtherLonger ? log : other;
      opened.put(name, isOtherLonger ? other : log);
      shorter.closeWithoutFlush();
      SetAsideDir.move(
          shorter.dir(), "is also in another log directory, where it reaches at least as far");
    }
  }
}
