package dev.odradek.server.cli;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.HTTP_LISTENER;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.PROCESS_ROLES;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.server.broker.LocalCluster;
import dev.odradek.server.broker.LocalSecurity;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ConfigFile;
import dev.odradek.server.container.StartupTopics;
import dev.odradek.server.seed.DeclaredTopic;
import dev.odradek.server.seed.StartupData;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code bin/odradek}. */
public final class Main {
  private static final String USAGE =
      "Usage: odradek [--port N] [--data-dir DIR] [--brokers N] [--topic name:partitions]... [--seed PATH]... [--tls] [--user name:password]... [--test-controls] [--config FILE] [--set key=value]...";
  private static final String HELP =
      """

      Runs a Kafka-compatible broker until Ctrl-C or SIGTERM.

        --port N          Listen on this port (default 9092; 0 takes any free one)
        --data-dir DIR    Keep the data here (default ./odradek-data)
        --brokers N       Run a cluster of N brokers, on that port and the next ones.
                          With --set broker.rack=a,b,c each gets a rack
        --topic TOPIC     Create name[:partitions[:replicas]][:config=value]...; may be repeated
        --seed PATH       Write the records of a JSON Lines file, or of a folder of them, before
                          serving clients and only once; may be repeated. See docs/seeding.md
        --tls             Speak TLS, with certificates that are made in the log directory
        --user name:pw    Ask for a login, and let this user in; may be repeated
        --test-controls   Let HTTP requests break the brokers and move their clock
        --config FILE     Read configs from a Kafka server.properties file
        --set key=value   Set one config, over the file; may be repeated
        --move-metadata   Move the metadata into the ZooKeeper of zookeeper.connect, and end
        --version         Print the version
        --help            Print this

      Configs have Kafka's names, and are listed in docs/configuration.md.""";

  private Main() {}

  public static void main(String[] args) {
    Launcher.run(Main::parse, args, USAGE);
  }

  static Launcher.@Nullable Options parse(Arguments arguments) {
    Map<String, String> config = new HashMap<>();
    Map<String, String> overrides = new HashMap<>();
    String port = null;
    int brokers = 1;
    boolean movesMetadata = false;
    boolean hasTls = false;
    boolean hasTestControls = false;
    List<String> users = new ArrayList<>();
    List<DeclaredTopic> topics = new ArrayList<>();
    List<Path> seeds = new ArrayList<>();
    while (arguments.hasNext()) {
      switch (arguments.next()) {
        case "--port" -> port = arguments.value().strip();
        case "--data-dir" -> overrides.put(LOG_DIRS.name(), parseLogDir(arguments.value()));
        case "--config" -> config.putAll(ConfigFile.read(new File(arguments.value())));
        case "--brokers" -> brokers = parseBrokerCount(arguments.value().strip());
        case "--topic" -> addTopic(arguments.value(), topics);
        case "--seed" -> seeds.add(Path.of(arguments.value()));
        case "--tls" -> hasTls = arguments.booleanFlag();
        case "--test-controls" -> hasTestControls = arguments.booleanFlag();
        case "--user" -> users.add(parseUser(arguments.value()));
        case "--move-metadata" -> movesMetadata = arguments.booleanFlag();
        case "--set" -> arguments.readConfigInto(overrides);
        case "--help", "-h" -> {
          System.out.println(USAGE + "\n" + HELP);
          return null;
        }
        case "--version" -> {
          System.out.println("Odradek " + Launcher.version());
          return null;
        }
        default -> throw arguments.unknownArgument();
      }
    }
    config.putAll(overrides);
    if (port != null) {
      setFirstListenerPort(config, port);
    }
    if (movesMetadata) {
      System.out.println(ServerProcess.moveMetadata(config));
      return null;
    }
    if (!config.getOrDefault(PROCESS_ROLES.name(), "").equalsIgnoreCase("controller")) {
      config.putIfAbsent(HTTP_LISTENER.name(), "localhost:8092+");
    }
    // The check keeps a start without the variable from loading the classes that read it.
    if (System.getenv("KAFKA_CREATE_TOPICS") != null) {
      topics.addAll(StartupTopics.ofKafkaVariable(System.getenv()).declare());
    }
    return new Launcher.Options(
        config,
        brokers,
        new LocalSecurity(hasTls, users),
        hasTestControls,
        new StartupData(topics, seeds));
  }

  private static void addTopic(String declaration, List<DeclaredTopic> topics) {
    try {
      DeclaredTopic.parse(declaration).addTo(topics);
    } catch (IllegalArgumentException e) {
      throw new UsageException("--topic: " + e.getMessage());
    }
  }

  private static String parseUser(String text) {
    if (!text.matches("[^\\s:,][^:,]*(?<!\\s):[^,]*[^\\s,]")) {
      throw new UsageException(
          "--user needs name:password, with no comma in either and no space around the name or at the end.");
    }
    return text;
  }

  private static int parseBrokerCount(String text) {
    if (!text.matches("[1-9]\\d?") || Integer.parseInt(text) > LocalCluster.MAX_BROKERS) {
      throw new UsageException(
          "--brokers needs a number from 1 to %d, not %s."
              .formatted(LocalCluster.MAX_BROKERS, quote(text)));
    }
    return Integer.parseInt(text);
  }

  private static String parseLogDir(String path) {
    if (path.contains(",")) {
      throw new UsageException(
          "--data-dir cannot have a comma, which separates directories in log.dirs.");
    }
    return path;
  }

  /**
   * Applies {@code --port} to the first listener. Its advertised port changes too, unless it
   * differed from the bound port.
   */
  private static void setFirstListenerPort(Map<String, String> config, String port) {
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 0xffff) {
      throw new UsageException("--port needs a number from 0 to 65535, not " + quote(port) + ".");
    }
    var parsed = new BrokerConfig(config);
    if (!parsed.isBroker()) {
      throw new UsageException(
          "--port is for a broker, and process.roles makes this node only a controller.");
    }
    Endpoint first = parsed.listeners().get(0).bound();
    for (ConfigKey<List<String>> key : List.of(LISTENERS, ADVERTISED_LISTENERS)) {
      config.put(
          key.name(),
          parsed.get(key).stream()
              .map(Endpoint::parse)
              .map(
                  each ->
                      each.listener().equals(first.listener()) && each.port() == first.port()
                          ? new Endpoint(each.listener(), each.host(), Integer.parseInt(port))
                          : each)
              .map(Endpoint::toString)
              .collect(joining(",")));
    }
  }
}
