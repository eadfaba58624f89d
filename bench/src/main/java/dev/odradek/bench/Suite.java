package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The main benchmark. Each round runs the chosen workloads on Odradek, Apache Kafka and {@link
 * FloorBroker}.
 */
final class Suite {
  private static final String LAUNCH = "launch";
  private static final String REPLICATED = "replicated";
  private static final long SETTLE_MS = 3000;

  private interface Work {
    void run(BenchSession session) throws IOException, InterruptedException;
  }

  private record Workload(String name, boolean suitsFloor, Work work) {}

  /** Small requests come first, because the broker's memory is measured after them. */
  private static final List<Workload> ON_ONE_BROKER =
      List.of(
          new Workload("small", true, PipelinedWorkloads::small),
          new Workload("full", true, PipelinedWorkloads::full),
          new Workload("compressed", false, PipelinedWorkloads::compressed),
          new Workload("tailing", false, TailingWorkload::run),
          new Workload("stock", false, StockClientWorkloads::stream),
          new Workload("latency", false, StockClientWorkloads::latency),
          new Workload("transactions", false, StockClientWorkloads::transactions),
          new Workload("cycle", false, StockClientWorkloads::cycle),
          new Workload("share", false, ShareWorkloads::run),
          new Workload("streams", false, StreamsWorkload::run),
          new Workload("partitions", false, StockClientWorkloads::manyPartitions));

  static final List<String> NAMES =
      Stream.of(
              Stream.of(LAUNCH), ON_ONE_BROKER.stream().map(Workload::name), Stream.of(REPLICATED))
          .flatMap(names -> names)
          .toList();

  private final List<String> chosen;
  private final boolean isAlone;
  private final ProgressBar progress;

  /** With {@code isAlone}, only Odradek runs, which suits profiling. */
  Suite(List<String> chosen, int rounds, boolean isAlone) {
    this.chosen = chosen;
    this.isAlone = isAlone;
    progress = new ProgressBar(rounds * chosen.size() * columns().size());
  }

  List<String> columns() {
    return isAlone ? List.of("Odradek") : List.of("Odradek", "Apache Kafka", "Floor");
  }

  List<Map<Measure, Double>> round() throws IOException, InterruptedException {
    return isAlone
        ? List.of(runTarget(BenchTarget.ODRADEK))
        : List.of(
            runTarget(BenchTarget.ODRADEK), runTarget(BenchTarget.APACHE_KAFKA), runTarget(null));
  }

  /** Runs the workloads on one broker. Null stands for {@link FloorBroker}. */
  private Map<Measure, Double> runTarget(@Nullable BenchTarget target)
      throws IOException, InterruptedException {
    Path directory = Bench.clearWorkDir();
    String who = target == null ? "FLOOR" : target.name();
    int port = Bench.freePort();
    ProcessBuilder command =
        target == null ? FloorBroker.command(directory, port) : target.prepare(directory, port);
    if (target == BenchTarget.APACHE_KAFKA) {
      target.setConfig(command, "offsets.topic.num.partitions=1");
      target.setConfig(command, "transaction.state.log.num.partitions=1");
      target.setConfig(command, "share.coordinator.state.topic.num.partitions=1");
      target.setConfig(command, "share.coordinator.state.topic.replication.factor=1");
      target.setConfig(command, "share.coordinator.state.topic.min.isr=1");
      target.setConfig(command, "group.streams.initial.rebalance.delay.ms=0");
    }
    Map<Measure, Double> results = new EnumMap<>(Measure.class);
    if (begins(who, LAUNCH)) {
      results.putAll(launches(command, directory, port, target == null));
    }
    try (BenchProcess broker = BenchProcess.launch(command, directory, port);
        var session = new BenchSession(List.of(broker), target == null, results)) {
      broker.awaitTopic("first", target == null);
      for (Workload workload : ON_ONE_BROKER) {
        if (begins(who, workload.name) && (target != null || workload.suitsFloor)) {
          workload.work.run(session);
        }
      }
    }
    if (begins(who, REPLICATED) && target != null) {
      try (var cluster = new ThreeBrokerCluster(target, Bench.clearWorkDir());
          var session = new BenchSession(cluster.processes(), false, results)) {
        PipelinedWorkloads.replicated(session);
      }
    }
    return results;
  }

  private boolean begins(String who, String workload) {
    if (chosen.contains(workload)) {
      progress.step(who + " " + workload);
    }
    return chosen.contains(workload);
  }

  /** Launches the broker twice. The first launch is on an empty directory, and is not counted. */
  private static Map<Measure, Double> launches(
      ProcessBuilder command, Path directory, int port, boolean isFloor)
      throws IOException, InterruptedException {
    double launchMs = 0;
    double idleMebibytes = 0;
    for (int launch = 0; launch < 2; launch++) {
      Bench.flushPageCache();
      long startNs = System.nanoTime();
      try (BenchProcess broker = BenchProcess.launch(command, directory, port)) {
        broker.awaitTopic("first", isFloor);
        launchMs = (double) (System.nanoTime() - startNs) / 1e6;
        Thread.sleep(SETTLE_MS);
        idleMebibytes = broker.mebibytes("VmRSS");
        broker.stopCleanly();
      }
    }
    return Map.of(Measure.LAUNCH, launchMs, Measure.IDLE_MEMORY, idleMebibytes);
  }
}
