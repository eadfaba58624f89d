package dev.odradek.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The file by which a broker knows that it lost nothing while it was down. It names the broker
 * epoch that ended and where each log stood.
 */
record CleanStopMark(Disk disk, Path dataFolder) {
  private Path file() {
    return dataFolder.resolve("clean-stop");
  }

  void write(long brokerEpoch, Map<TopicPartition, PartitionLog> logs) throws IOException {
    disk.replace(file(), (brokerEpoch + "\n" + describe(logs)).getBytes(UTF_8));
  }

  /** Removes the mark for good, and returns its broker epoch if the logs are as it says. */
  OptionalLong take(Map<TopicPartition, PartitionLog> logs) throws IOException {
    if (!disk.exists(file())) {
      return OptionalLong.empty();
    }
    String[] parts = new String(disk.readAll(file()), UTF_8).split("\n", 2);
    disk.delete(file());
    disk.syncFolder(dataFolder);
    return parts.length == 2 && parts[0].matches("\\d{1,18}") && parts[1].equals(describe(logs))
        ? OptionalLong.of(Long.parseLong(parts[0]))
        : OptionalLong.empty();
  }

  /** Empty logs are left out, as their folders were never synced. */
  private static String describe(Map<TopicPartition, PartitionLog> logs) {
    return logs.entrySet().stream()
        .filter(each -> each.getValue().view().endOffset() > 0)
        .map(each -> each.getKey() + " " + each.getValue().view().endOffset() + "\n")
        .sorted()
        .collect(joining());
  }
}
