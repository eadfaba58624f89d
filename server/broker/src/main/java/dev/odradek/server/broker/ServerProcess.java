package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.config.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR;
import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.log.store.LockedLogDir;
import dev.odradek.log.store.LockedLogDirs;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.EmbeddedZooKeeperServer;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.QuorumConfig;
import dev.odradek.server.security.QuorumSecurity;
import dev.odradek.server.security.SecureZooKeeperConnector;
import dev.odradek.server.seed.LocalBrokers;
import dev.odradek.server.seed.Seeding;
import dev.odradek.server.seed.StartupData;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that one process runs: one broker or several, a voter of the controller quorum, or a broker
 * and a voter. The voter starts before the broker and stops after it, because the broker's metadata
 * store may need its vote.
 */
public final class ServerProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerProcess.class);

  private final Disk disk = new LocalDisk();
  private final Teardown teardown = new Teardown();
  private final CompletableFuture<String> failed = new CompletableFuture<>();

  private final BrokerConfig config;
  private boolean holdsClients;
  private List<Broker> brokers = List.of();
  private @Nullable Endpoint voterEndpoint;
  private @Nullable URI consoleUri;

  private ServerProcess(Map<String, String> properties) {

    var undecided = new BrokerConfig(properties);
    if (QuorumConfig.isUndecided(undecided)) {
      var decided = new HashMap<>(properties);
      decided.put(CONTROLLER_QUORUM_SHARED.name(), String.valueOf(expectsOtherNodes(undecided)));
      config = new BrokerConfig(decided);
    } else {
      config = undecided;
    }
  }

  /**
   * Returns once the process is serving, or throws {@link StartupException} with nothing left open.
   */
  public static ServerProcess start(Map<String, String> config, int brokers) {
    return start(config, brokers, StartupData.NONE);
  }

  /** Also creates the topics and writes the seeds, before any client is served. */
  public static ServerProcess start(Map<String, String> config, int brokers, StartupData data) {
    var serverProcess = new ServerProcess(config);
    Callable<ServerProcess> start =
        () ->
            brokers > 1
                ? serverProcess.startLocalCluster(config, brokers)
                : serverProcess.startNode();
    return serverProcess.runOrTearDown(
        data.isEmpty() || !serverProcess.config.isBroker()
            ? start
            : () -> serverProcess.startWith(data, start));
  }

  private ServerProcess startWith(StartupData data, Callable<?> start) throws Exception {
    try (var seeding = new Seeding(data);
        var clock = new SystemClock()) {
      holdsClients = true;
      start.call();
      seeding.applyTo(
          new LocalBrokers(
              brokers.stream().map(Broker::asSeedingMember).toList(), config.ensemble() == null),
          clock);
    }
    brokers.forEach(Broker::admitClients);
    return this;
  }

  private Broker serve(Broker broker) {
    if (holdsClients) {
      broker.holdClients();
    }
    return broker.serve();
  }

  /** Wraps brokers that are already running. Closing the result closes {@code owner}. */
  public static ServerProcess wrap(
      Map<String, String> config, List<Broker> brokers, URI consoleUri, AutoCloseable owner) {
    var serverProcess = new ServerProcess(config);
    serverProcess.teardown.add(owner);
    serverProcess.brokers = brokers;
    serverProcess.consoleUri = consoleUri;
    return serverProcess;
  }

  /**
   * Runs a {@link MetadataMigration}. If this node is a voter, the voter runs for as long as that
   * takes.
   */
  public static String moveMetadata(Map<String, String> config) {
    try (var serverProcess = new ServerProcess(config)) {
      return serverProcess.runOrTearDown(
          () -> {
            serverProcess.startVoter();
            return MetadataMigration.run(serverProcess.config);
          });
    }
  }

  private <T> T runOrTearDown(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      teardown.run();
      throw Broker.explainStartupFailure(e, config);
    }
  }

  /**
   * Decides whether a quorum with a single voter is meant for other nodes too. Metadata that is
   * already on disk counts for more than the config.
   */
  private boolean expectsOtherNodes(BrokerConfig undecided) {
    return !hasLocalMetadata(undecided)
        && (undecided.quorum() != null
            || disk.exists(QuorumConfig.dir(undecided))
            || Stream.of(
                    DEFAULT_REPLICATION_FACTOR,
                    OFFSETS_TOPIC_REPLICATION_FACTOR,
                    TRANSACTION_STATE_LOG_REPLICATION_FACTOR)
                .anyMatch(factor -> undecided.isSet(factor) && undecided.get(factor) > 1));
  }

  private boolean hasLocalMetadata(BrokerConfig brokerConfig) {
    return new LockedLogDirs(disk, brokerConfig.logDirs()).hasMetadata();
  }

  private ServerProcess startLocalCluster(Map<String, String> properties, int brokerCount) {
    return adopt(
        teardown.register(LocalCluster.start(properties, brokerCount, this::serve)).brokers());
  }

  private ServerProcess startNode() throws IOException {
    QuorumConfig quorum = config.quorum();
    if (config.isSet(BrokerConfigKeys.PROCESS_ROLES)
        && !config.isSet(BrokerConfigKeys.ZOOKEEPER_CONNECT)
        && !hasLocalMetadata(config)) {
      QuorumConfig.requireSoleVoterIsSelf(config);
    }
    startVoter();
    if (!config.isBroker()) {
      config.warnings(false).forEach(LOG::warn);
      awaitCluster();
      return this;
    }
    if (quorum != null
        && voterEndpoint != null
        && quorum.voters().size() == 1
        && hasLocalMetadata(config)) {
      MetadataMigration.run(config);
      LOG.info("The metadata is now in the controller quorum, so other brokers can join");
    }
    return adopt(List.of(teardown.register(serve(Broker.register(config)))));
  }

  private ServerProcess adopt(List<Broker> started) {
    brokers = started;
    consoleUri = brokers.get(0).consoleUri().orElse(null);
    brokers.forEach(broker -> broker.whenFailed().thenAccept(failed::complete));
    return this;
  }

  private void startVoter() throws IOException {
    QuorumConfig quorum = config.quorum();
    if (quorum == null) {
      return;
    }
    for (Path logDir : config.allDirs()) {
      LockedLogDir.rejectIfForeign(disk, logDir);
    }
    QuorumSecurity security = QuorumSecurity.of(quorum);
    if (quorum.isVoter()) {
      EmbeddedZooKeeperServer.Config voterConfig = quorum.place(security.tls(), security.login());
      Path metadataDir = QuorumConfig.dir(config);
      teardown.register(LockedLogDir.lock(disk, metadataDir));
      EmbeddedZooKeeperServer server =
          teardown.register(new EmbeddedZooKeeperServer(voterConfig, disk, metadataDir));
      server.whenFailed().thenAccept(failed::complete);
      server.awaitMetadata(quorum.ensemble().connectTimeoutMs());
      voterEndpoint = voterConfig.bound();
    }
    if (!quorum.isVoter() || quorum.voters().size() > 1) {
      LOG.info("Waiting for a majority of the voters at {}", quorum.ensemble().servers());
    }
  }

  /** A controller-only node is ready once the quorum answers and the cluster has an id. */
  private void awaitCluster() {
    try (var clock = new SystemClock();
        MetadataStore store = SecureZooKeeperConnector.connect(config, clock)) {
      var bootstrap = ClusterBootstrap.of(config, disk);
      bootstrap.applyTo(
          store,
          requireNonNullElseGet(
              ClusterZNodes.clusterId(store), () -> bootstrap.createCluster(store)));
    }
  }

  public BrokerConfig config() {
    return config;
  }

  /** Returns the brokers, of which a controller-only node has none. */
  public List<Broker> brokers() {
    return brokers;
  }

  /** Returns the address of the web console, if there is one. */
  public Optional<URI> consoleUri() {
    return Optional.ofNullable(consoleUri);
  }

  /** Returns the endpoint of this node's voter, if it has one. */
  public Optional<Endpoint> voterEndpoint() {
    return Optional.ofNullable(voterEndpoint);
  }

  /** Completes with the reason if a broker or the voter cannot go on. */
  public CompletableFuture<String> whenFailed() {
    return failed;
  }

  @Override
  public void close() {
    teardown.run();
  }
}
