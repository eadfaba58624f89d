package dev.odradek.bench;

import static java.util.stream.Collectors.joining;

import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A broker, run as its makers' scripts would run it. */
enum Contender {
  ODRADEK {
    @Override
    ProcessBuilder prepare(Path folder, int port) {
      return new ProcessBuilder(
          "bin/odradek",
          "--port",
          String.valueOf(port),
          "--data-dir",
          folder.resolve("data").toString());
    }

    @Override
    void set(ProcessBuilder command, String setting) {
      command.command().addAll(List.of("--set", setting));
    }

    @Override
    void addListener(ProcessBuilder command, Path folder, int port, String listener) {
      set(command, "listeners=PLAINTEXT://localhost:" + port + "," + listener);
    }

    @Override
    List<ProcessBuilder> prepareThree(Path folder, List<Integer> ports, List<Integer> sparePorts)
        throws IOException {
      List<ProcessBuilder> commands = new ArrayList<>();
      for (int id = 1; id <= 3; id++) {
        ProcessBuilder broker = prepare(folder.resolve("broker-" + id), ports.get(id - 1));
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
      Path settings =
          Files.writeString(
              folder.resolve("zookeeper.properties"),
              "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\n"
                  .formatted(folder.resolve("zookeeper"), sparePorts.get(0)));
      commands.add(new ProcessBuilder("bin/zookeeper-server-start.sh", settings.toString()));
      return commands;
    }
  },

  APACHE_KAFKA {
    @Override
    ProcessBuilder prepare(Path folder, int port) throws IOException, InterruptedException {
      return node(folder, 1, port, List.of(Bench.freePort()), Uuid.random());
    }

    @Override
    List<ProcessBuilder> prepareThree(Path folder, List<Integer> ports, List<Integer> sparePorts)
        throws IOException, InterruptedException {
      Uuid clusterId = Uuid.random();
      List<ProcessBuilder> commands = new ArrayList<>();
      for (int id = 1; id <= 3; id++) {
        commands.add(
            node(
                Files.createDirectories(folder.resolve("broker-" + id)),
                id,
                ports.get(id - 1),
                sparePorts,
                clusterId));
      }
      return commands;
    }

    @Override
    void set(ProcessBuilder command, String setting) {
      command.command().addAll(List.of("--override", setting));
    }

    @Override
    void addListener(ProcessBuilder command, Path folder, int port, String listener)
        throws IOException {
      Path file = folder.resolve("server.properties");
      Files.writeString(
          file,
          Files.readString(file).replace(",CONTROLLER://", "," + listener + ",CONTROLLER://"));
    }

    private ProcessBuilder node(
        Path folder, int id, int port, List<Integer> voterPorts, Uuid clusterId)
        throws IOException, InterruptedException {
      String voters =
          IntStream.range(0, voterPorts.size())
              .mapToObj(i -> (i + 1) + "@localhost:" + voterPorts.get(i))
              .collect(joining(","));
      String settings =
          Files.writeString(
                  folder.resolve("server.properties"),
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
                      .formatted(id, voters, port, voterPorts.get(id - 1), folder.resolve("data")))
              .toString();
      Bench.run(
          java("kafka.tools.StorageTool", "format", "-t", clusterId.toString(), "-c", settings));
      return java(
          "-Xms1G",
          "-Xmx1G",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15",
          "kafka.Kafka",
          settings);
    }
  };

  /** Does what has to come before a first start, which is not timed, and gives the command. */
  abstract ProcessBuilder prepare(Path folder, int port) throws IOException, InterruptedException;

  /** These two change a broker that has been prepared. A setting is {@code key=value}. */
  abstract void set(ProcessBuilder command, String setting);

  abstract void addListener(ProcessBuilder command, Path folder, int port, String listener)
      throws IOException;

  /** The same for brokers 1 to 3. Any further command is for what they need beside them. */
  abstract List<ProcessBuilder> prepareThree(
      Path folder, List<Integer> ports, List<Integer> sparePorts)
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
