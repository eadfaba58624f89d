package dev.odradek.bench;

import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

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
  },

  APACHE_KAFKA {
    @Override
    ProcessBuilder prepare(Path folder, int port) throws IOException, InterruptedException {
      int controllerPort = Bench.freePort();
      String settings =
          Files.writeString(
                  folder.resolve("server.properties"),
                  """
          process.roles=broker,controller
          node.id=1
          controller.quorum.voters=1@localhost:%d
          listeners=PLAINTEXT://localhost:%d,CONTROLLER://localhost:%d
          controller.listener.names=CONTROLLER
          offsets.topic.replication.factor=1
          group.initial.rebalance.delay.ms=0
          log.dirs=%s
          """
                      .formatted(controllerPort, port, controllerPort, folder.resolve("data")))
              .toString();
      Bench.run(
          java(
              "kafka.tools.StorageTool", "format", "-t", Uuid.random().toString(), "-c", settings));
      return java(
          "-Xms1G",
          "-Xmx1G",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "kafka.Kafka",
          settings);
    }
  };

  /** Does what has to come before a first start, which is not timed, and gives the command. */
  abstract ProcessBuilder prepare(Path folder, int port) throws IOException, InterruptedException;

  private static ProcessBuilder java(String... arguments) {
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
