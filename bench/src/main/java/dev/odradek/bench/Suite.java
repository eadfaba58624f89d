package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The main benchmark: in each round Odradek, Apache Kafka and the floor, each through one life. */
final class Suite {
  private static final String LAUNCH = "launch";
  private static final String REPLICATED = "replicated";
  private static final long SETTLE_MS = 3000;

  private interface Work {
    void run(Stage stage) throws IOException, InterruptedException;
  }

  private record Workload(String name, boolean suitsFloor, Work work) {}

  /** Small requests come first, as the memory that they take is measured. */
  private static final List<Workload> ON_ONE_BROKER =
      List.of(
          new Workload("small", true, Floods::small),
          new Workload("full", true, Floods::full),
          new Workload("compressed", false, Floods::compressed),
          new Workload("tailing", false, Tailing::run),
          new Workload("stock", false, StockClients::stream),
          new Workload("latency", false, StockClients::latency),
          new Workload("transactions", false, StockClients::transactions),
          new Workload("cycle", false, StockClients::cycle),
          new Workload("partitions", false, StockClients::manyPartitions));

  static final List<String> NAMES =
      Stream.of(
              Stream.of(LAUNCH), ON_ONE_BROKER.stream().map(Workload::name), Stream.of(REPLICATED))
          .flatMap(names -> names)
          .toList();

  private final List<String> chosen;
  private final boolean isAlone;
  private final Progress progress;

  /** Alone, only Odradek runs, which suits profiling. */
  Suite(List<String> chosen, int rounds, boolean isAlone) {
    this.chosen = chosen;
    this.isAlone = isAlone;
    progress = new Progress(rounds * chosen.size() * columns().size());
  }

  List<String> columns() {
    return isAlone ? List.of("Odradek") : List.of("Odradek", "Apache Kafka", "Floor");
  }

  List<Map<Measure, Double>> round() throws IOException, InterruptedException {
    return isAlone
        ? List.of(turn(Contender.ODRADEK))
        : List.of(turn(Contender.ODRADEK), turn(Contender.APACHE_KAFKA), turn(null));
  }

  /** Null stands for the floor. */
  private Map<Measure, Double> turn(@Nullable Contender contender)
      throws IOException, InterruptedException {
    Path folder = Bench.clearWork();
    String who = contender == null ? "FLOOR" : contender.name();
    int port = Bench.freePort();
    ProcessBuilder command =
        contender == null ? Floor.command(folder, port) : contender.prepare(folder, port);
    if (contender == Contender.APACHE_KAFKA) {
      contender.set(command, "offsets.topic.num.partitions=1");
      contender.set(command, "transaction.state.log.num.partitions=1");
    }
    Map<Measure, Double> results = new EnumMap<>(Measure.class);
    if (begins(who, LAUNCH)) {
      results.putAll(launches(command, folder, port, contender == null));
    }
    try (Running broker = Running.launch(command, folder, port);
        var stage = new Stage(List.of(broker), contender == null, results)) {
      broker.awaitTopic("first", contender == null);
      for (Workload workload : ON_ONE_BROKER) {
        if (begins(who, workload.name) && (contender != null || workload.suitsFloor)) {
          workload.work.run(stage);
        }
      }
    }
    if (begins(who, REPLICATED) && contender != null) {
      try (var trio = new Trio(contender, Bench.clearWork());
          var stage = new Stage(trio.processes(), false, results)) {
        Floods.replicated(stage);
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

  /** The first is on an empty folder, and is not counted. */
  private static Map<Measure, Double> launches(
      ProcessBuilder command, Path folder, int port, boolean isFloor)
      throws IOException, InterruptedException {
    double launchMs = 0;
    double idleMebibytes = 0;
    for (int launch = 0; launch < 2; launch++) {
      Bench.sync();
      long startNs = System.nanoTime();
      try (Running broker = Running.launch(command, folder, port)) {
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
