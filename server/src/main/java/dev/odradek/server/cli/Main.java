package dev.odradek.server.cli;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.HTTP_LISTENER;
import static dev.odradek.server.settings.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.settings.BrokerConfigKeys.PROCESS_ROLES;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.server.LocalCluster;
import dev.odradek.server.LocalSecurity;
import dev.odradek.server.Station;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.SettingsFile;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code bin/odradek}. */
public final class Main {
  private static final String USAGE =
      "Usage: odradek [--port N] [--data-dir DIR] [--brokers N] [--tls] [--user name:password]... [--test-controls] [--config FILE] [--set key=value]...";
  private static final String HELP =
      """

      Runs a Kafka-compatible broker until Ctrl-C or SIGTERM.

        --port N          Listen on this port (default 9092; 0 takes any free one)
        --data-dir DIR    Keep the data here (default ./odradek-data)
        --brokers N       Run a cluster of N brokers, on that port and the next ones
        --tls             Speak TLS, with certificates that are made in the data folder
        --user name:pw    Ask for a login, and let this user in; may be repeated
        --test-controls   Let HTTP requests break the brokers and move their clock
        --config FILE     Read settings from a Kafka server.properties file
        --set key=value   Set one setting, over the file; may be repeated
        --move-metadata   Move the metadata into the ZooKeeper of zookeeper.connect, and end
        --version         Print the version
        --help            Print this

      Settings have Kafka's names, and are listed in docs/configuration.md.""";

  private Main() {}

  public static void main(String[] words) {
    Launch.run(Main::read, words, USAGE);
  }

  static Launch.@Nullable Order read(Arguments arguments) {
    Map<String, String> settings = new HashMap<>();
    Map<String, String> overrides = new HashMap<>();
    String port = null;
    int brokers = 1;
    boolean movesMetadata = false;
    boolean hasTls = false;
    boolean hasTestControls = false;
    List<String> users = new ArrayList<>();
    while (arguments.hasNext()) {
      switch (arguments.next()) {
        case "--port" -> port = arguments.value().strip();
        case "--data-dir" -> overrides.put(LOG_DIRS.name(), oneFolder(arguments.value()));
        case "--config" -> settings.putAll(SettingsFile.read(new File(arguments.value())));
        case "--brokers" -> brokers = brokerCount(arguments.value().strip());
        case "--tls" -> hasTls = arguments.isOn();
        case "--test-controls" -> hasTestControls = arguments.isOn();
        case "--user" -> users.add(user(arguments.value()));
        case "--move-metadata" -> movesMetadata = arguments.isOn();
        case "--set" -> arguments.putSetting(overrides);
        case "--help", "-h" -> {
          System.out.println(USAGE + "\n" + HELP);
          return null;
        }
        case "--version" -> {
          System.out.println("Odradek " + Launch.version());
          return null;
        }
        default -> throw arguments.unknown();
      }
    }
    settings.putAll(overrides);
    if (port != null) {
      moveFirstListener(settings, port);
    }
    if (movesMetadata) {
      System.out.println(Station.moveMetadata(settings));
      return null;
    }
    if (!settings.getOrDefault(PROCESS_ROLES.name(), "").equalsIgnoreCase("controller")) {
      settings.putIfAbsent(HTTP_LISTENER.name(), "localhost:8092+");
    }
    return new Launch.Order(settings, brokers, new LocalSecurity(hasTls, users), hasTestControls);
  }

  private static String user(String text) {
    if (!text.matches("[^\\s:,][^:,]*(?<!\\s):[^,]*[^\\s,]")) {
      throw new UsageException(
          "--user needs name:password, with no comma in either and no space around the name or at the end.");
    }
    return text;
  }

  private static int brokerCount(String text) {
    if (!text.matches("[1-9]\\d?") || Integer.parseInt(text) > LocalCluster.MAX_BROKERS) {
      throw new UsageException(
          "--brokers needs a number from 1 to %d, not %s."
              .formatted(LocalCluster.MAX_BROKERS, quote(text)));
    }
    return Integer.parseInt(text);
  }

  private static String oneFolder(String path) {
    if (path.contains(",")) {
      throw new UsageException(
          "--data-dir cannot have a comma, which separates folders in log.dirs.");
    }
    return path;
  }

  /** Clients are sent to the new port too, unless they were being sent to some other. */
  private static void moveFirstListener(Map<String, String> settings, String port) {
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 0xffff) {
      throw new UsageException("--port needs a number from 0 to 65535, not " + quote(port) + ".");
    }
    var parsed = new BrokerSettings(settings);
    if (!parsed.isBroker()) {
      throw new UsageException(
          "--port is for a broker, and process.roles makes this node only a controller.");
    }
    Endpoint first = parsed.listeners().get(0).bound();
    for (ConfigKey<List<String>> setting : List.of(LISTENERS, ADVERTISED_LISTENERS)) {
      settings.put(
          setting.name(),
          parsed.get(setting).stream()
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
