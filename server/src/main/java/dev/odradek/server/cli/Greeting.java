package dev.odradek.server.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.server.Broker;
import dev.odradek.server.Station;
import dev.odradek.server.security.QuorumSecurity;
import dev.odradek.server.settings.Quorum;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a station says once it serves. Its last line starts with "Try: ", which {@code -daemon}
 * waits for.
 *
 * @param clientSettings a file that clients need in order to get in
 */
record Greeting(Station station, @Nullable Path clientSettings) {
  String text() {
    String name = "Odradek " + Launch.version();
    List<Broker> brokers = station.brokers();
    if (brokers.isEmpty()) {
      Endpoint voter = station.voter().orElseThrow();
      return String.join(
          "\n",
          name + " is a controller on " + describe(voter),
          "Data: " + Quorum.folder(station.settings()),
          "Try:  "
              + script("zookeeper-shell.sh")
              + " "
              + reach(voter)
              + (asksForLogin() ? "" : " ls /brokers/ids"));
    }
    return String.join(
        "\n",
        name
            + " is listening on "
            + brokers.stream()
                .flatMap(each -> each.endpoints().stream())
                .map(Greeting::describe)
                .collect(joining(", ")),
        "Data: "
            + brokers.stream()
                .flatMap(each -> each.dataFolders().stream())
                .map(Path::toString)
                .collect(joining(", "))
            + station.link().map(link -> "\nWeb:  " + link).orElse(""),
        "Try:  "
            + script("kafka-console-producer.sh")
            + " --bootstrap-server "
            + reach(brokers.get(0).endpoints().get(0))
            + (clientSettings == null
                ? ""
                : " --command-config " + shellWord(clientSettings.toString()))
            + " --topic greetings");
  }

  /** ZooKeeper's shell can be given a login only once it runs. */
  private boolean asksForLogin() {
    return QuorumSecurity.of(requireNonNull(station.settings().quorum())).login().isRequired();
  }

  private static String describe(Endpoint endpoint) {
    return endpoint.isWildcard()
        ? "port " + endpoint.port() + " of every interface"
        : endpoint.address();
  }

  private static String reach(Endpoint endpoint) {
    return shellWord(endpoint.isWildcard() ? "localhost:" + endpoint.port() : endpoint.address());
  }

  private static String script(String name) {
    return shellWord(System.getProperty("odradek.bin", "bin") + "/" + name);
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
