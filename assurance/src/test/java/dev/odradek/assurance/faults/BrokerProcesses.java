package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Starts and stops the brokers of a cluster as child processes. Each one's output is appended to
 * {@code broker-ID.log}.
 */
public final class BrokerProcesses implements AutoCloseable {
  private final Path dir;
  private final BiConsumer<Integer, ProcessBuilder> setUp;
  private final Map<Integer, ChildProcess> running = new TreeMap<>();
  private Path checkout = ChildProcess.ROOT;
  private List<String> extraConfigs = List.of();
  private int failedStarts;

  /** {@code setUp} adds the cluster's own arguments to a broker's command. */
  BrokerProcesses(Path dir, BiConsumer<Integer, ProcessBuilder> setUp) {
    this.dir = dir;
    this.setUp = setUp;
  }

  /** Adds a {@code --set} flag for each {@code key=value}. */
  static void set(ProcessBuilder command, Stream<String> configs) {
    configs.forEach(entry -> command.command().addAll(List.of("--set", entry)));
  }

  public Path dir() {
    return dir;
  }

  Path dataOf(int id) {
    return dir.resolve("data-" + id);
  }

  public ChildProcess get(int id) {
    return running.get(id);
  }

  /**
   * Makes the brokers that start after this call run this checkout's code, with these extra
   * configs.
   */
  public void useCheckout(Path next, String... configs) {
    checkout = next;
    extraConfigs = List.of(configs);
  }

  public int failedStarts() {
    return failedStarts;
  }

  /** Starts the broker unless it is running, and does not wait until it serves. */
  void launch(int id) throws IOException {
    if (running.containsKey(id)) {
      if (running.get(id).process().isAlive()) {
        return;
      }
      failedStarts++;
      reap(id);
    }
    ProcessBuilder command =
        new ProcessBuilder(
                checkout.resolve("bin/odradek").toString(), "--data-dir", dataOf(id).toString())
            .directory(dir.toFile());
    command
        .environment()
        .put(
            "KAFKA_OPTS",
            "-XX:TieredStopAtLevel=1 -XX:NativeMemoryTracking=summary"
                + " -Dio.netty.leakDetection.level=paranoid -Dio.netty.leakDetection.targetRecords=0");
    set(
        command,
        Stream.of(
            "min.insync.replicas=2",
            "group.consumer.session.timeout.ms=6000",
            "group.consumer.heartbeat.interval.ms=1000",
            "log.segment.bytes=2000000",
            "leader.imbalance.check.interval.seconds=20"));
    set(command, extraConfigs.stream());
    setUp.accept(id, command);
    running.put(id, new ChildProcess(command));
  }

  /**
   * Starts the brokers, and returns once all of them serve. One that exits is started again,
   * because a broker with a new disk is rejected until its previous registration has expired.
   */
  void start(List<Integer> ids) {
    BrokerTestBase.eventually()
        .alias("the start of the brokers " + ids + ", whose logs are in " + dir)
        .until(
            () -> {
              for (int id : ids) {
                launch(id);
              }
              return ids.stream().allMatch(id -> running.get(id).output().contains("Try: "));
            });
  }

  /** Sends a signal, named as for {@code kill}. Returns true if it is one that ends the process. */
  boolean signal(int id, String signal) throws IOException {
    ZooKeeperProcessCluster.signal(running.get(id), signal);
    boolean ends = signal.equals("KILL") || signal.equals("TERM");
    if (ends) {
      running.get(id).exitCode();
      reap(id);
    }
    return ends;
  }

  /** Asserts that no broker has exited by itself, which none of the faults justifies. */
  public void assertAllRun() {
    running.forEach(
        (id, broker) ->
            assertThat(broker.process().isAlive())
                .as("whether broker %d still runs, whose log is in %s", id, dir)
                .isTrue());
  }

  /**
   * Compares the replicas byte for byte. Nothing may be writing, and all replicas must be in sync.
   */
  public void assertReplicasAreEqual(String topic, int partitions) throws Exception {
    for (int index = 0; index < partitions; index++) {
      String partition = topic + "-" + index;
      assertThat(List.of(digest(2, partition), digest(3, partition)))
          .as(partition)
          .containsOnly(digest(1, partition));
    }
  }

  /**
   * Hashes all segments of a replica as one stream, because replicas may roll segments at different
   * offsets.
   */
  private String digest(int broker, String partition) throws Exception {
    var sha256 = MessageDigest.getInstance("SHA-256");
    for (Path file : new LocalDisk().list(dataOf(broker).resolve(partition))) {
      if (file.toString().endsWith(".log")) {
        sha256.update(Files.readAllBytes(file));
      }
    }
    return HexFormat.of().formatHex(sha256.digest());
  }

  private void reap(int id) throws IOException {
    try (ChildProcess ended = running.remove(id)) {
      Files.writeString(
          dir.resolve("broker-" + id + ".log"),
          ended.output(),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
  }

  @Override
  public void close() throws IOException {
    for (int id : List.copyOf(running.keySet())) {
      reap(id);
    }
  }
}
