package dev.odradek.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.Station;
import dev.odradek.server.container.Environment;
import dev.odradek.server.container.MemoryLimits;
import dev.odradek.server.container.StartTopics;
import dev.odradek.server.settings.SettingsFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * The image's {@code run} script, which passes the settings that suit the container, and then the
 * files that are mounted.
 */
public final class ContainerStart {
  private static final String USAGE =
      "The image takes its settings from the environment. See docs/docker.md.";

  private static final File SECRETS = new File("/etc/kafka/secrets");

  /** What the image's health check reads. */
  private static final Path READY = Path.of("/dev/shm/odradek-state");

  private ContainerStart() {}

  public static void main(String[] words) {
    Launch.guard(USAGE, () -> run(new Arguments(words)));
  }

  private static void run(Arguments arguments) {
    Map<String, String> base = MemoryLimits.forHeap(Runtime.getRuntime().maxMemory());
    while (arguments.hasNext()) {
      switch (arguments.next()) {
        case "--set" -> arguments.putSetting(base);
        case "--config" -> base.putAll(SettingsFile.read(new File(arguments.value())));
        default -> throw arguments.unknown();
      }
    }
    var environment = new Environment(base, System.getenv(), SECRETS);
    environment.warnings().forEach(LoggerFactory.getLogger(ContainerStart.class)::warn);
    StartTopics topics = StartTopics.in(System.getenv());
    try {
      Launch.serve(
          new Launch.Order(environment.settings()),
          station -> {
            station
                .brokers()
                .forEach(
                    broker ->
                        topics.create(
                            broker.insides().topics().admin(),
                            station.settings().ensemble() == null));
            reportReady(station);
          });
    } catch (StartupException e) {
      String cure =
          e.getCause() instanceof AccessDeniedException
              ? " The image runs as user 1000: give it the volume, or name the volume's owner with --user."
              : "";
      throw new StartupException(
          environment.withOrigins(requireNonNull(e.getMessage()).replace("--data-dir or ", ""))
              + cure,
          e);
    }
  }

  private static void reportReady(Station station) {
    boolean isBroker = !station.brokers().isEmpty();
    Endpoint door =
        isBroker ? station.brokers().get(0).endpoints().get(0) : station.voter().orElseThrow();
    boolean takesPlainRequests =
        isBroker && !station.settings().listeners().get(0).protocol().hasTls();
    String state =
        String.join(
            " ",
            takesPlainRequests ? "ask" : "connect",
            door.isWildcard() ? "127.0.0.1" : door.host(),
            door.port() + "\n");
    try {
      new LocalDisk().replace(READY, state.getBytes(UTF_8));
    } catch (IOException e) {
      LoggerFactory.getLogger(ContainerStart.class)
          .warn(
              "The image's health check will fail, as {} cannot be written: {}",
              READY,
              e.toString());
    }
    System.out.printf(
        "Ready. In the words that scripts wait for: Transitioning from RECOVERY to RUNNING, [KafkaServer id=%d] started, Kafka Server started%n",
        station.settings().nodeId());
  }
}
