package dev.odradek.assurance.soak;

import dev.odradek.assurance.faults.ZooKeeperProcessCluster;
import dev.odradek.compat.ChildProcess;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Measures the memory, threads, file handles and znodes of a running cluster, from outside its
 * processes. It needs Linux.
 */
record ResourceGauges(ZooKeeperProcessCluster cluster, MetadataStore tree) {
  static final String HANDLES = "file handles";

  /** Returns each gauge, summed over the brokers. */
  Map<String, Long> read() throws IOException {
    Map<String, Long> sums = new TreeMap<>();
    for (int id : ZooKeeperProcessCluster.BROKERS) {
      readProcess(pidOf(id)).forEach((gauge, value) -> sums.merge(gauge, value, Long::sum));
    }
    sums.put(
        "znodes",
        Stream.of("/admin", "/brokers", "/config", "/topic_ids", ZNodePaths.RECEIPTS)
            .mapToLong(this::countZnodes)
            .sum());
    return sums;
  }

  /** Counts a broker's unreleased buffers. Netty's leak detector keeps one object for each. */
  long buffersInUse(int id) {
    return find(
            jcmd(pidOf(id), "GC.class_histogram"), "(\\d+)\\s+\\d+\\s+\\S+DefaultResourceLeak\\s")
        .sum();
  }

  private String pidOf(int id) {
    return String.valueOf(cluster.broker(id).process().pid());
  }

  private static Map<String, Long> readProcess(String pid) throws IOException {
    return Map.of(
        "live heap KiB",
        find(jcmd(pid, "GC.class_histogram"), "Total\\s+\\d+\\s+(\\d+)").findFirst().orElseThrow()
            / 1024,
        "direct KiB",
        find(jcmd(pid, "VM.native_memory"), "Other \\(reserved=(\\d+)KB").findFirst().orElseThrow(),
        "threads",
        countEntries(pid, "task"),
        HANDLES,
        countEntries(pid, "fd"));
  }

  private static String jcmd(String pid, String command) {
    return ChildProcess.run(
        new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", pid, command));
  }

  private static LongStream find(String output, String pattern) {
    return Pattern.compile(pattern)
        .matcher(output)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)));
  }

  private static long countEntries(String pid, String dir) throws IOException {
    return new LocalDisk().list(Path.of("/proc", pid, dir)).size();
  }

  private long countZnodes(String path) {
    return 1 + tree.children(path).stream().mapToLong(name -> countZnodes(path + "/" + name)).sum();
  }
}
