package dev.odradek.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Three brokers of one product, with their defaults. Odradek's use a ZooKeeper server, and Kafka's
 * are also its controllers.
 */
final class ThreeBrokerCluster implements AutoCloseable {
  private final Path directory;
  private final List<ProcessBuilder> commands = new ArrayList<>();
  private final List<BenchProcess> processes = new ArrayList<>();

  ThreeBrokerCluster(BenchTarget target, Path directory) throws IOException, InterruptedException {
    this.directory = directory;
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < 6) {
      ports.add(Bench.freePort());
    }
    commands.addAll(target.prepareThree(directory, ports.subList(0, 3), ports.subList(3, 6)));
    for (ProcessBuilder command : commands) {
      processes.add(BenchProcess.launch(command, directory, ports.get(processes.size())));
    }
  }

  String addresses() {
    return processes.stream()
        .limit(3)
        .map(each -> "localhost:" + each.port())
        .collect(joining(","));
  }

  List<BenchProcess> processes() {
    return processes;
  }

  Process broker(int id) {
    return processes.get(id - 1).process();
  }

  void restart(int id) throws IOException {
    processes.set(
        id - 1, BenchProcess.launch(commands.get(id - 1), directory, processes.get(id - 1).port()));
  }

  @Override
  public void close() {
    processes.forEach(BenchProcess::close);
  }
}
