package dev.odradek.log.store;

import dev.odradek.log.LogContext;
import dev.odradek.log.PartitionFolder;
import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Periodic;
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

/** Finds the logs in the data folders at start, and clears away what was left half done. */
final class LogLoader {
  private static final Logger LOG = LoggerFactory.getLogger(LogLoader.class);
  private static final Pattern FOLDER_NAME =
      Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})(~\\d+)?");
  private static final long PROGRESS_INTERVAL_MS = 5000;

  final Map<LogName, PartitionLog> opened = new HashMap<>();

  /** The folders that could not be opened. */
  final Map<LogName, PartitionFolder> broken = new HashMap<>();

  private final LogContext context;

  private record Progress(Path folder, int number, int total) {}

  private volatile @Nullable Progress progress;

  LogLoader(LogContext context) {
    this.context = context;
  }

  void load(LogDir dir) throws IOException {
    Map<Path, TopicPartition> folders = new LinkedHashMap<>();
    for (Path path : context.disk().list(dir.path())) {
      Matcher name = FOLDER_NAME.matcher(String.valueOf(path.getFileName()));
      if (name.matches() && context.disk().isFolder(path)) {
        folders.put(path, new TopicPartition(name.group(1), Integer.parseInt(name.group(2))));
      }
    }
    if (folders.isEmpty()) {
      return;
    }
    // A timer reports, because one large partition can take as long as many small ones.
    try (var reports = new Periodic(context.clock(), Runnable::run, this::report)) {
      reports.every(PROGRESS_INTERVAL_MS);
      int count = 0;
      for (Map.Entry<Path, TopicPartition> each : folders.entrySet()) {
        progress = new Progress(each.getKey(), ++count, folders.size());
        load(each.getValue(), dir.folderAt(each.getKey()));
      }
    }
  }

  private void report() {
    Progress now = progress;
    if (now != null) {
      LOG.info("Still opening the logs: {} is number {} of {}", now.folder, now.number, now.total);
    }
  }

  private void load(TopicPartition partition, PartitionFolder folder) throws IOException {
    Uuid topicId = folder.topicId();
    if (folder.isMarkedForDeletion()) {
      folder.deleteFiles();
    } else if (topicId != null) {
      open(new LogName(partition, topicId), folder);
    } else if (folder.hasLogFiles()) { // Otherwise it is somebody else's, such as photos-2023.
      folder.setAside("has no topic id");
    }
  }

  private void open(LogName name, PartitionFolder folder) throws IOException {
    PartitionLog log;
    try {
      log = new PartitionLog(context, folder);
    } catch (IOException e) {
      LOG.error("{} stays offline: {}", name.partition(), e.getMessage());
      broken.put(name, folder);
      return;
    }
    PartitionLog rival = opened.put(name, log);
    if (rival != null) { // A move between data folders was cut short.
      boolean isRivalFurther = rival.view().endOffset() > log.view().endOffset();
      PartitionLog loser = isRivalFurther ? log : rival;
      opened.put(name, isRivalFurther ? rival : log);
      loser.abandon();
      loser.folder().setAside("is also in another data folder, where it reaches at least as far");
    }
  }
}
