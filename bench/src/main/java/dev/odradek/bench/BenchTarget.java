package dev.odradek.bench;

import static java.util.stream.Collectors.joining;

import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A broker product to measure, launched with the options that its own scripts would use. */
enum BenchTarget {
  ODRADEK {
    @Override
    ProcessBuilder prepare(Path directory, int port) {
      return new ProcessBuilder(
          "bin/odradek",
          "--port",
          String.valueOf(port),
          "--data-dir",
          directory.resolve("data").toString());
    }

    @Override
    void setConfig(ProcessBuilder command, String config) {
      command.command().addAll(List.of("--set", config));
    }

    @Override
    void addListener(ProcessBuilder command, Path directory, int port, String listener) {
      setConfig(command, "listeners=PLAINTEXT://localhost:" + port + "," + listener);
    }

    @Override
    List<ProcessBuilder> prepareThree(Path directory, List<Integer> ports, List<Integer> sparePorts)
        throws IOException {
      List<ProcessBuilder> commands = new ArrayList<>();
      for (int id = 1; id <= 3; id++) {
        ProcessBuilder broker = prepare(directory.resolve("broker-" + id), ports.get(id - 1));
        broker
            .command()
            .addAll(
                List.of(
                    "--set",
                    "node.id=" + id,
                    "--set",
                    "zookeeper.connect=127.0.0.1:" + sparePorts.get(0)));
        commands.add(broker);
      }
      Path config =
          Files.writeString(
              directory.resolve("zookeeper.properties"),
              "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\n"
                  .formatted(directory.resolve("zookeeper"), sparePorts.get(0)));
      commands.add(new ProcessBuilder("bin/zookeeper-server-start.sh", config.toString()));
      return commands;
    }
  },

  APACHE_KAFKA {
    @Override
    ProcessBuilder prepare(Path directory, int port) throws IOException, InterruptedException {
      return node(directory, 1, port, List.of(Bench.freePort()), Uuid.random());
    }

    @Override
    List<ProcessBuilder> prepareThree(Path directory, List<Integer> ports, List<Integer> sparePorts)
        throws IOException, InterruptedException {
      Uuid clusterId = Uuid.random();
      List<ProcessBuilder> commands = new ArrayList<>();
      for (int id = 1; id <= 3; id++) {
        commands.add(
            node(
                Files.createDirectories(directory.resolve("broker-" + id)),
                id,
                ports.get(id - 1),
                sparePorts,
                clusterId));
      }
      return commands;
    }

    @Override
    void setConfig(ProcessBuilder command, String config) {
      command.command().addAll(List.of("--override", config));
    }

    @Override
    void addListener(ProcessBuilder command, Path directory, int port, String listener)
        throws IOException {
      Path file = directory.resolve("server.properties");
      Files.writeString(
          file,
          Files.readString(file).replace(",CONTROLLER://", "," + listener + ",CONTROLLER://"));
    }

    private ProcessBuilder node(
        Path directory, int id, int port, List<Integer> voterPorts, Uuid clusterId)
        throws IOException, InterruptedException {
      String voters =
          IntStream.range(0, voterPorts.size())
              .mapToObj(i -> (i + 1) + "@localhost:" + voterPorts.get(i))
              .collect(joining(","));
      String config =
          Files.writeString(
                  directory.resolve("server.properties"),
                  """
                  process.roles=broker,controller
                  node.id=%d
                  controller.quorum.voters=%s
                  listeners=PLAINTEXT://localhost:%d,CONTROLLER://localhost:%d
                  controller.listener.names=CONTROLLER
                  listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:PLAINTEXT
                  offsets.topic.replication.factor=1
                  transaction.state.log.replication.factor=1
                  transaction.state.log.min.isr=1
                  group.initial.rebalance.delay.ms=0
                  log.dirs=%s
                  """
                      .formatted(
                          id, voters, port, voterPorts.get(id - 1), directory.resolve("data")))
              .toString();
      Bench.run(
          java("kafka.tools.StorageTool", "format", "-t", clusterId.toString(), "-c", config));
      return java(
          "-Xms1G",
          "-Xmx1G",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15",
          "kafka.Kafka",
          config);
    }
  };

  /**
   * Does the untimed work that precedes a first start, and returns the command that starts the
   * broker.
   */
  abstract ProcessBuilder prepare(Path directory, int port)
      throws IOException, InterruptedException;

  /** Adds a config, as {@code key=value}, to the command of a prepared broker. */
  abstract void setConfig(ProcessBuilder command, String config);

  abstract void addListener(ProcessBuilder command, Path directory, int port, String listener)
      throws IOException;

  /** Prepares brokers 1 to 3 of a cluster. Any further command starts a service that they need. */
  abstract List<ProcessBuilder> prepareThree(
      Path directory, List<Integer> ports, List<Integer> sparePorts)
      throws IOException, InterruptedException;

  static ProcessBuilder java(String... arguments) {
    var builder =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            System.getProperty("java.class.path"));
    builder.command().addAll(List.of(arguments));
    return builder;
  }
}
