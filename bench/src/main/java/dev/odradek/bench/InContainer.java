package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A new container of the image {@code odradek}, on the host's network. Kafka runs on that image's
 * Java, from mounted jars.
 */
final class InContainer {
  private static final String IMAGE = "odradek";

  private InContainer() {}

  static Map<Measure, Double> of(Contender contender, Path folder)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    String name = "odradek-bench-" + port;
    List<String> command =
        new ArrayList<>(List.of("docker", "run", "--rm", "--network=host", "--name=" + name));
    if (contender == Contender.ODRADEK) {
      command.addAll(List.of("--env=KAFKA_LISTENERS=PLAINTEXT://localhost:" + port, IMAGE));
    } else {
      List<String> kafka = contender.prepare(folder, port).command();
      command.add("--user=" + Files.getAttribute(folder, "unix:uid"));
      for (String shared : List.of(folder.toString(), System.getProperty("user.home") + "/.m2")) {
        command.add("--volume=" + shared + ":" + shared);
      }
      command.addAll(List.of("--no-healthcheck", IMAGE, "java"));
      command.addAll(kafka.subList(1, kafka.size()));
    }
    long launchedNs = System.nanoTime();
    try (Running broker = Running.launch(new ProcessBuilder(command), folder, port)) {
      broker.awaitTopic("first");
      return Map.of(
          Measure.DOCKER_RUN, (InJvm.passOneRecord("localhost:" + port) - launchedNs) / 1e6);
    } finally {
      Bench.run(new ProcessBuilder("docker", "rm", "--force", "--volumes", name));
    }
  }
}
