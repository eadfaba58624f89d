package dev.odradek.compat.faults;

import dev.odradek.compat.Script;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a running cluster holds, read from outside its processes. It needs Linux. */
record Gauges(Processes cluster, MetadataStore tree) {
  static final String HANDLES = "file handles";

  /** Each figure is the sum over the brokers. */
  Map<String, Long> read() throws IOException {
    Map<String, Long> sums = new TreeMap<>();
    for (int id : Processes.BROKERS) {
      readProcess(pidOf(id)).forEach((gauge, value) -> sums.merge(gauge, value, Long::sum));
    }
    sums.put(
        "znodes",
        Stream.of("/admin", "/brokers", "/config", "/topic_ids", NodePaths.RECEIPTS)
            .mapToLong(this::countNodes)
            .sum());
    return sums;
  }

  /** Netty's leak detector keeps an object for each buffer, until that is released. */
  long buffersInUse(int id) {
    return find(
            ask(pidOf(id), "GC.class_histogram"), "(\\d+)\\s+\\d+\\s+\\S+DefaultResourceLeak\\s")
        .sum();
  }

  private String pidOf(int id) {
    return String.valueOf(cluster.broker(id).process().pid());
  }

  private static Map<String, Long> readProcess(String pid) throws IOException {
    return Map.of(
        "live heap KiB",
        find(ask(pid, "GC.class_histogram"), "Total\\s+\\d+\\s+(\\d+)").findFirst().orElseThrow()
            / 1024,
        "direct KiB",
        find(ask(pid, "VM.native_memory"), "Other \\(reserved=(\\d+)KB").findFirst().orElseThrow(),
        "threads",
        countEntries(pid, "task"),
        HANDLES,
        countEntries(pid, "fd"));
  }

  private static String ask(String pid, String command) {
    return Script.run(
        new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", pid, command));
  }

  private static LongStream find(String answer, String pattern) {
    return Pattern.compile(pattern)
        .matcher(answer)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)));
  }

  private static long countEntries(String pid, String folder) throws IOException {
    return new LocalDisk().list(Path.of("/proc", pid, folder)).size();
  }

  private long countNodes(String path) {
    return 1 + tree.children(path).stream().mapToLong(name -> countNodes(path + "/" + name)).sum();
  }
}
