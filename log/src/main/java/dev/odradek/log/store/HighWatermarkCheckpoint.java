package dev.odradek.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The {@code high-watermarks} file: a recent high watermark of each replicated log. After a crash,
 * it tells a follower whether the records that it has to truncate were committed, and so should be
 * set aside. Unlike Kafka's checkpoint, it never sets the high watermark that clients see.
 */
final class HighWatermarkCheckpoint {
  private static final Pattern LINE = Pattern.compile("(\\S+ \\d+) (\\d{1,18})\n");

  private final Disk disk;
  private final Path file;
  private String stored = "";

  HighWatermarkCheckpoint(Disk disk, Path logDir) {
    this.disk = disk;
    file = logDir.resolve("high-watermarks");
  }

  synchronized void restore(Map<TopicIdPartition, PartitionLog> logs) throws IOException {
    stored = disk.exists(file) ? new String(disk.readAll(file), UTF_8) : "";
    Map<String, Long> offsets = new HashMap<>();
    LINE.matcher(stored)
        .results()
        .forEach(line -> offsets.put(line.group(1), Long.valueOf(line.group(2))));
    logs.forEach(
        (name, log) -> log.restoreCheckpointedHighWatermark(offsets.getOrDefault(keyOf(name), 0L)));
  }

  /** Replaces the file, unless nothing has changed. */
  synchronized void store(Map<TopicIdPartition, PartitionLog> logs) throws IOException {
    String next =
        logs.entrySet().stream()
            .filter(each -> each.getValue().highestKnownHighWatermark() > 0)
            .map(
                each ->
                    keyOf(each.getKey()) + " " + each.getValue().highestKnownHighWatermark() + "\n")
            .sorted()
            .collect(joining());
    if (!next.equals(stored)) {
      disk.replace(file, next.getBytes(UTF_8));
      stored = next;
    }
  }

  private static String keyOf(TopicIdPartition name) {
    return name.topicId() + " " + name.partition().partition();
  }
}
