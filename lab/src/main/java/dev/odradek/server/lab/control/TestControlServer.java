package dev.odradek.server.lab.control;

import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static java.util.stream.Collectors.joining;

import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.broker.Broker;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.console.ConsoleBackend;
import dev.odradek.server.console.ConsoleMounts;
import dev.odradek.server.http.HttpBackend;
import dev.odradek.server.http.HttpListener;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.TestClusterConfig;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.seed.StartupData;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link TestCluster} behind one HTTP listener, for {@code --test-controls}. The listener
 * outlives any broker, and serves the console through a broker that is neither down nor paused.
 */
public final class TestControlServer implements HttpBackend {
  private final TestCluster cluster;
  private volatile Broker lastResponsive;
  private volatile boolean isStopping;

  private TestControlServer(TestCluster cluster) {
    this.cluster = cluster;
    lastResponsive = cluster.responsiveBrokers().get(0);
  }

  /**
   * Starts the cluster and the listener, or throws {@link StartupException} with nothing left open.
   */
  public static ServerProcess open(Map<String, String> properties, int brokers) {
    return open(properties, brokers, StartupData.NONE);
  }

  /** Also creates the topics and writes the seeds, before the listener opens. */
  public static ServerProcess open(Map<String, String> properties, int brokers, StartupData data) {
    var brokerConfig = new BrokerConfig(properties);
    HttpConfig http = brokerConfig.http();
    if (http == null) {
      throw new StartupException(
          "--test-controls are used over HTTP, which is off. Set http.listener.");
    }
    TestClusterConfig clusterConfig = clusterConfig(properties, brokerConfig, brokers);
    clusterConfig.commandLineData(data);
    var server = new TestControlServer(startCluster(clusterConfig));
    var clock = new SystemClock();
    try {
      var listener = new HttpListener(http, server, clock);
      return ServerProcess.wrap(
          properties,
          server.cluster.responsiveBrokers(),
          listener.uri(),
          () -> {
            try (clock;
                listener) {
              server.isStopping = true;
              server.cluster.close();
            }
          });
    } catch (StartupException e) {
      server.cluster.close();
      clock.close();
      throw e;
    }
  }

  /** A test cluster wraps the reason why it cannot start, and the command line shows only that. */
  private static TestCluster startCluster(TestClusterConfig config) {
    try {
      return TestCluster.start(config);
    } catch (IllegalStateException e) {
      throw e.getCause() instanceof StartupException reason ? reason : e;
    }
  }

  private static TestClusterConfig clusterConfig(
      Map<String, String> properties, BrokerConfig brokerConfig, int brokers) {
    var clusterConfig = new TestClusterConfig();
    try {
      clusterConfig.brokers(brokers);
      properties.entrySet().stream()
          .filter(each -> !each.getKey().startsWith("http."))
          .forEach(each -> clusterConfig.brokerConfig(each.getKey(), each.getValue()));
      // These are set explicitly, because a test cluster defaults to a temporary directory and a
      // free port.
      clusterConfig.brokerConfig(
          LOG_DIRS.name(),
          brokerConfig.logDirs().stream().map(Path::toString).collect(joining(",")));
      clusterConfig.brokerConfig(LISTENERS.name(), String.join(",", brokerConfig.get(LISTENERS)));
      return clusterConfig;
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          "With --test-controls, the brokers are an embedded cluster. " + e.getMessage(), e);
    }
  }

  private Broker responsiveBroker() {
    List<Broker> responsive = isStopping ? List.of() : cluster.responsiveBrokers();
    lastResponsive = responsive.isEmpty() ? lastResponsive : responsive.get(0);
    return lastResponsive;
  }

  @Override
  public @Nullable String unavailableReason() {
    return isStopping
        ? "It is stopping."
        : cluster.responsiveBrokers().isEmpty()
            ? "Every broker is down or paused."
            : responsiveBroker().unavailableReason();
  }

  @Override
  public ListenerSecurity listenerSecurity(String listener) {
    return responsiveBroker().listenerSecurity(listener);
  }

  private ConsoleBackend console() {
    return responsiveBroker().consoleBackend();
  }

  @Override
  public List<HttpMount> mounts() {
    return ConsoleMounts.of(
        this::console, new TestControlOperations(cluster, this::console).operations());
  }
}
