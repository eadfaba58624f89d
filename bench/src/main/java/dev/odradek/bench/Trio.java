package dev.odradek.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Three brokers of one make, on their defaults. Odradek's have a ZooKeeper server, and Kafka's are
 * its controllers too.
 */
final class Trio implements AutoCloseable {
  private final Path folder;
  private final List<ProcessBuilder> commands = new ArrayList<>();
  private final List<Running> processes = new ArrayList<>();

  Trio(Contender contender, Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < 6) {
      ports.add(Bench.freePort());
    }
    commands.addAll(contender.prepareThree(folder, ports.subList(0, 3), ports.subList(3, 6)));
    for (ProcessBuilder command : commands) {
      processes.add(Running.launch(command, folder, ports.get(processes.size())));
    }
  }

  String addresses() {
    return processes.stream()
        .limit(3)
        .map(each -> "localhost:" + each.port())
        .collect(joining(","));
  }

  List<Running> processes() {
    return processes;
  }

  Process broker(int id) {
    return processes.get(id - 1).process();
  }

  void restart(int id) throws IOException {
    processes.set(
        id - 1, Running.launch(commands.get(id - 1), folder, processes.get(id - 1).port()));
  }

  @Override
  public void close() {
    processes.forEach(Running::close);
  }
}
