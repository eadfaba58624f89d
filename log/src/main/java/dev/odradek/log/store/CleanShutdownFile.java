package dev.odradek.log.store;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code clean-stop} file, by which a broker knows that it lost no records while it was down.
 * It is written after every log has been flushed, and holds the broker epoch that ended and each
 * log's end offset and high watermark.
 */
record CleanShutdownFile(Disk disk, Path logDir) {
  private static final Logger LOG = LoggerFactory.getLogger(CleanShutdownFile.class);

  private static final Pattern LINE = Pattern.compile("(\\S+ \\d+) (\\d{1,18})\n");

  private Path file() {
    return logDir.resolve("clean-stop");
  }

  void write(long brokerEpoch, Map<TopicIdPartition, PartitionLog> logs) throws IOException {
    disk.replace(
        file(),
        (brokerEpoch
                + "\n"
                + nonEmpty(logs)
                    .map(each -> endOf(each) + " " + each.getValue().view().highWatermark() + "\n")
                    .sorted()
                    .collect(joining()))
            .getBytes(UTF_8));
  }

  /**
   * Durably deletes the file, so that a later crash is not taken for a clean shutdown. If every log
   * ends where the file says, it restores their high watermarks and returns the broker epoch.
   */
  OptionalLong consume(Map<TopicIdPartition, PartitionLog> logs) throws IOException {
    if (!disk.exists(file())) {
      return OptionalLong.empty();
    }
    String[] parts = new String(disk.readAll(file()), UTF_8).split("\n", 2);
    disk.delete(file());
    disk.fsyncDirectory(logDir);
    if (parts.length < 2 || !parts[0].matches("\\d{1,18}")) {
      return OptionalLong.empty();
    }
    Map<String, Long> highWatermarks = new HashMap<>();
    LINE.matcher(parts[1])
        .results()
        .forEach(line -> highWatermarks.put(line.group(1), Long.valueOf(line.group(2))));
    Map<String, PartitionLog> found = new HashMap<>();
    nonEmpty(logs).forEach(each -> found.put(endOf(each), each.getValue()));
    for (String end : highWatermarks.keySet()) {
      if (!found.containsKey(end)) {
        LOG.error(
            "A log is missing, or does not end where it did at the last stop: {}. If it is shorter and has no other replica, its offsets will be used again.",
            quote(end));
      }
    }
    if (!found.keySet().equals(highWatermarks.keySet())) {
      return OptionalLong.empty();
    }
    found.forEach((end, log) -> log.advanceHighWatermark(highWatermarks.getOrDefault(end, 0L)));
    return OptionalLong.of(Long.parseLong(parts[0]));
  }

  /** Empty logs are left out, because their directories were never fsynced and may be missing. */
  private static Stream<Map.Entry<TopicIdPartition, PartitionLog>> nonEmpty(
      Map<TopicIdPartition, PartitionLog> logs) {
    return logs.entrySet().stream().filter(each -> each.getValue().view().logEndOffset() > 0);
  }

  private static String endOf(Map.Entry<TopicIdPartition, PartitionLog> log) {
    return log.getKey().partition() + " " + log.getValue().view().logEndOffset();
  }
}
