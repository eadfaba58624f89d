package dev.odradek.server.cli;

import static dev.odradek.server.config.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.NODE_ID;
import static java.util.Objects.requireNonNull;

import dev.odradek.platform.StartupException;
import dev.odradek.server.config.ConfigFile;
import dev.odradek.server.container.BrokerIdGenerator;
import dev.odradek.server.container.ContainerEnvironment;
import dev.odradek.server.container.GeneratedConfigFile;
import dev.odradek.server.container.MemoryLimits;
import dev.odradek.server.container.ReadyReport;
import dev.odradek.server.container.SeedVariables;
import dev.odradek.server.seed.StartupData;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/**
 * The entry point of the container image. Its {@code launch} script passes the defaults for a
 * container with {@code --set}, and the mounted files with {@code --config}. The environment's
 * variables override both.
 *
 * <p>Start scripts for other images take two steps, and may edit the config between them. For
 * those, {@code --write FILE} only writes the config, and {@code --file} takes the arguments of
 * {@code kafka-server-start.sh} in place of the variables.
 */
public final class ContainerStart {
  private static final String USAGE =
      "The image takes its configs from the environment, or from kafka-server-start.sh [-daemon] FILE [--override key=value]... See docs/docker.md.";

  private ContainerStart() {}

  public static void main(String[] args) {
    Launcher.runOrExit(USAGE, () -> run(new Arguments(args)));
  }

  private static void run(Arguments arguments) {
    Map<String, String> base = new HashMap<>();
    while (arguments.hasNext()) {
      switch (arguments.next()) {
        case "--set" -> arguments.readConfigInto(base);
        case "--config" -> base.putAll(ConfigFile.read(new File(arguments.value())));
        case "--write" -> {
          write(Path.of(arguments.value()), readEnvironment(base).config());
          return;
        }
        case "--file" -> {
          serveFile(base, arguments);
          return;
        }
        default -> throw arguments.unknownArgument();
      }
    }
    ContainerEnvironment environment = readEnvironment(base);
    serve(environment.config(), environment::withVariableNames);
  }

  private static ContainerEnvironment readEnvironment(Map<String, String> base) {
    var environment = new ContainerEnvironment(base, System.getenv(), new File("/"));
    environment.warnings().forEach(LoggerFactory.getLogger(ContainerStart.class)::warn);
    if (!environment.clientConfig().isEmpty()) {
      List.of("producer", "consumer")
          .forEach(client -> writeClientConfig(client, environment.clientConfig()));
    }
    return environment;
  }

  private static void write(Path file, Map<String, String> given) {
    // Scripts look for the line with log.dirs, which the other images' files always have.
    Map<String, String> config = new HashMap<>(given);
    config.computeIfAbsent(LOG_DIRS.name(), absent -> given.get(LOG_DIR.name()));
    try {
      new GeneratedConfigFile(file).write(config);
    } catch (IOException e) {
      throw new StartupException(
          "Cannot write the config to %s: %s. Let the container's user write that directory."
              .formatted(file, e),
          e);
    }
  }

  private static void writeClientConfig(String client, Map<String, String> config) {
    var generated = new GeneratedConfigFile(Path.of("/opt/kafka/config", client + ".properties"));
    try {
      if (!generated.isUsersOwn()) {
        generated.write(config);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ContainerStart.class)
          .info(
              "The tools get no security configs in {}, as it cannot be written", generated.file());
    }
  }

  private static void serveFile(Map<String, String> config, Arguments arguments) {
    Launcher.Options options = ServerStart.parse(arguments);
    if (options == null) {
      return;
    }
    config.putAll(options.config());
    // Commands for Kafka 3 override broker.id, where the image's server.properties has node.id=1.
    if (config.getOrDefault(BROKER_ID.name(), "").matches("\\d+")) {
      config.remove(NODE_ID.name(), "1");
    }
    serve(config, UnaryOperator.identity());
  }

  private static void serve(Map<String, String> given, UnaryOperator<String> explain) {
    Map<String, String> config = MemoryLimits.forHeap(Runtime.getRuntime().maxMemory());
    config.putAll(given);
    StartupData data = SeedVariables.read(System.getenv());
    try {
      Launcher.serve(
          new Launcher.Options(BrokerIdGenerator.withId(config), data), ReadyReport::publish);
    } catch (StartupException e) {
      String advice =
          e.getCause() instanceof AccessDeniedException
              ? " The image runs as user 1000: give it the volume, or name the volume's owner with --user."
              : "";
      throw new StartupException(
          explain.apply(requireNonNull(e.getMessage()).replace("--data-dir or ", "")) + advice, e);
    }
  }
}
