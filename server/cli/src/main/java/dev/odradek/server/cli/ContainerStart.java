package dev.odradek.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.config.ConfigFile;
import dev.odradek.server.container.ContainerEnvironment;
import dev.odradek.server.container.MemoryLimits;
import dev.odradek.server.container.StartupTopics;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * The entry point of the container image. The image's {@code run} script passes the defaults for a
 * container and then the mounted config files, and the environment's variables override both.
 */
public final class ContainerStart {
  private static final String USAGE =
      "The image takes its configs from the environment. See docs/docker.md.";

  private static final File SECRETS_DIR = new File("/etc/kafka/secrets");

  /** The file that tells the image's health check that the node is ready, and how to probe it. */
  private static final Path READY_FILE = Path.of("/dev/shm/odradek-state");

  private ContainerStart() {}

  public static void main(String[] args) {
    Launcher.runOrExit(USAGE, () -> run(new Arguments(args)));
  }

  private static void run(Arguments arguments) {
    Map<String, String> base = MemoryLimits.forHeap(Runtime.getRuntime().maxMemory());
    while (arguments.hasNext()) {
      switch (arguments.next()) {
        case "--set" -> arguments.readConfigInto(base);
        case "--config" -> base.putAll(ConfigFile.read(new File(arguments.value())));
        default -> throw arguments.unknownArgument();
      }
    }
    var environment = new ContainerEnvironment(base, System.getenv(), SECRETS_DIR);
    environment.warnings().forEach(LoggerFactory.getLogger(ContainerStart.class)::warn);
    StartupTopics topics = StartupTopics.fromEnvironment(System.getenv());
    try {
      Launcher.serve(
          new Launcher.Options(environment.config()),
          serverProcess -> {
            serverProcess
                .brokers()
                .forEach(
                    broker ->
                        topics.create(
                            broker.components().autoTopicCreation().admin(),
                            serverProcess.config().ensemble() == null));
            reportReady(serverProcess);
          });
    } catch (StartupException e) {
      String advice =
          e.getCause() instanceof AccessDeniedException
              ? " The image runs as user 1000: give it the volume, or name the volume's owner with --user."
              : "";
      throw new StartupException(
          environment.withVariableNames(
                  requireNonNull(e.getMessage()).replace("--data-dir or ", ""))
              + advice,
          e);
    }
  }

  private static void reportReady(ServerProcess serverProcess) {
    boolean isBroker = !serverProcess.brokers().isEmpty();
    Endpoint endpoint =
        isBroker
            ? serverProcess.brokers().get(0).endpoints().get(0)
            : serverProcess.voterEndpoint().orElseThrow();
    boolean acceptsPlaintext =
        isBroker && !serverProcess.config().listeners().get(0).protocol().hasTls();
    String state =
        String.join(
            " ",
            acceptsPlaintext ? "ask" : "connect",
            endpoint.isWildcard() ? "127.0.0.1" : endpoint.host(),
            endpoint.port() + "\n");
    try {
      new LocalDisk().replace(READY_FILE, state.getBytes(UTF_8));
    } catch (IOException e) {
      LoggerFactory.getLogger(ContainerStart.class)
          .warn(
              "The image's health check will fail, as {} cannot be written: {}",
              READY_FILE,
              e.toString());
    }
    System.out.printf(
        "Ready. In the words that scripts wait for: Transitioning from RECOVERY to RUNNING, [KafkaServer id=%d] started, Kafka Server started%n",
        serverProcess.config().nodeId());
  }
}
