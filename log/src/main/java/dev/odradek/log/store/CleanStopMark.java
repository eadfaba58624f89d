package dev.odradek.log.store;

import static dev.odradek.platform.UserText.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file by which a broker knows that it lost nothing while it was down. It names the broker
 * epoch that ended and where each log stood.
 */
record CleanStopMark(Disk disk, Path dataFolder) {
  private static final Logger LOG = LoggerFactory.getLogger(CleanStopMark.class);

  private Path file() {
    return dataFolder.resolve("clean-stop");
  }

  void write(long brokerEpoch, Map<LogName, PartitionLog> logs) throws IOException {
    disk.replace(file(), (brokerEpoch + "\n" + describe(logs)).getBytes(UTF_8));
  }

  /** Removes the mark for good, and returns its broker epoch if the logs are as it says. */
  OptionalLong take(Map<LogName, PartitionLog> logs) throws IOException {
    if (!disk.exists(file())) {
      return OptionalLong.empty();
    }
    String[] parts = new String(disk.readAll(file()), UTF_8).split("\n", 2);
    disk.delete(file());
    disk.syncFolder(dataFolder);
    if (parts.length < 2 || !parts[0].matches("\\d{1,18}")) {
      return OptionalLong.empty();
    }
    String found = describe(logs);
    Set<String> ends = found.lines().collect(toSet());
    parts[1]
        .lines()
        .filter(end -> !ends.contains(end))
        .forEach(
            end ->
                LOG.error(
                    "A log is missing, or does not end where it did at the last stop: {}. If it is shorter, its offsets will be used again.",
                    quote(end)));
    return parts[1].equals(found)
        ? OptionalLong.of(Long.parseLong(parts[0]))
        : OptionalLong.empty();
  }

  /** Empty logs are left out, as their folders were never synced. */
  private static String describe(Map<LogName, PartitionLog> logs) {
    return logs.entrySet().stream()
        .filter(each -> each.getValue().view().endOffset() > 0)
        .map(each -> each.getKey().partition() + " " + each.getValue().view().endOffset() + "\n")
        .sorted()
        .collect(joining());
  }
}
