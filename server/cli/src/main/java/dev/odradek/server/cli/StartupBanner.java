package dev.odradek.server.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.server.broker.Broker;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.config.QuorumConfig;
import dev.odradek.server.security.QuorumSecurity;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text that is printed once the process serves. Its last line starts with "Try: ", which the
 * start script's {@code -daemon} waits for.
 *
 * @param clientConfigFile the file that clients need in order to connect, if the listeners are
 *     secured
 */
record StartupBanner(ServerProcess serverProcess, @Nullable Path clientConfigFile) {
  String text() {
    String name = "Odradek " + Launcher.version();
    List<Broker> brokers = serverProcess.brokers();
    if (brokers.isEmpty()) {
      Endpoint voter = serverProcess.voterEndpoint().orElseThrow();
      return String.join(
          "\n",
          name + " is a controller on " + describe(voter),
          "Data: " + QuorumConfig.dir(serverProcess.config()),
          "Try:  "
              + script("zookeeper-shell.sh")
              + " "
              + connectAddress(voter)
              + (quorumRequiresAuthentication() ? "" : " ls /brokers/ids"));
    }
    return String.join(
        "\n",
        name
            + " is listening on "
            + brokers.stream()
                .flatMap(each -> each.endpoints().stream())
                .map(StartupBanner::describe)
                .collect(joining(", ")),
        "Data: "
            + brokers.stream()
                .flatMap(each -> each.logDirs().stream())
                .map(Path::toString)
                .collect(joining(", "))
            + serverProcess.consoleUri().map(uri -> "\nWeb:  " + uri).orElse(""),
        "Try:  "
            + script("kafka-console-producer.sh")
            + " --bootstrap-server "
            + connectAddress(brokers.get(0).endpoints().get(0))
            + (clientConfigFile == null
                ? ""
                : " --command-config " + shellQuote(clientConfigFile.toString()))
            + " --topic greetings");
  }

  /**
   * Returns true if the voters require authentication. The suggested command then cannot include a
   * query, because ZooKeeper's shell takes credentials only once it is running.
   */
  private boolean quorumRequiresAuthentication() {
    return QuorumSecurity.of(requireNonNull(serverProcess.config().quorum())).login().isRequired();
  }

  private static String describe(Endpoint endpoint) {
    return endpoint.isWildcard()
        ? "port " + endpoint.port() + " of every interface"
        : endpoint.address();
  }

  private static String connectAddress(Endpoint endpoint) {
    return shellQuote(endpoint.isWildcard() ? "localhost:" + endpoint.port() : endpoint.address());
  }

  private static String script(String name) {
    return shellQuote(System.getProperty("odradek.bin", "bin") + "/" + name);
  }

  private static String shellQuote(String text) {
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
