package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Measures the time from {@code docker run} to a consumed record, with the image {@code odradek} on
 * the host's network. Kafka runs on that image's Java, from mounted jars.
 */
final class ContainerStudy {
  private static final String IMAGE = "odradek";

  private ContainerStudy() {}

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    String name = "odradek-bench-" + port;
    List<String> command =
        new ArrayList<>(List.of("docker", "run", "--rm", "--network=host", "--name=" + name));
    if (target == BenchTarget.ODRADEK) {
      command.addAll(List.of("--env=KAFKA_LISTENERS=PLAINTEXT://localhost:" + port, IMAGE));
    } else {
      List<String> kafka = target.prepare(directory, port).command();
      command.add("--user=" + Files.getAttribute(directory, "unix:uid"));
      for (String shared :
          List.of(directory.toString(), System.getProperty("user.home") + "/.m2")) {
        command.add("--volume=" + shared + ":" + shared);
      }
      command.addAll(List.of("--no-healthcheck", IMAGE, "java"));
      command.addAll(kafka.subList(1, kafka.size()));
    }
    long launchedNs = System.nanoTime();
    try (BenchProcess broker = BenchProcess.launch(new ProcessBuilder(command), directory, port)) {
      broker.awaitTopic("first");
      return Map.of(
          Measure.DOCKER_RUN, (TestkitStudy.passOneRecord("localhost:" + port) - launchedNs) / 1e6);
    } finally {
      Bench.run(new ProcessBuilder("docker", "rm", "--force", "--volumes", name));
    }
  }
}
