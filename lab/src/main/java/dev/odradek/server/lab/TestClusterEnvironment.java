package dev.odradek.server.lab;

import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.config.BrokerConfigKeys.HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.NODE_ID;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_NUM_PARTITIONS;
import static dev.odradek.server.config.BrokerConfigKeys.PORT;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_NUM_PARTITIONS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.controller.BrokerLifecycle;
import dev.odradek.metadata.layout.BrokerZNodeState;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.broker.BrokerLimits;
import dev.odradek.server.broker.LocalClusterDir;
import dev.odradek.server.broker.LocalSecurity;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.config.SecurityConfigKeys;
import dev.odradek.server.config.ShareConfigKeys;
import dev.odradek.server.lab.fault.AdvanceableClock;
import dev.odradek.server.lab.fault.AdvancedRecordTimes;
import dev.odradek.server.lab.fault.FaultInjectingDisk;
import dev.odradek.server.lab.reset.ClientGate;
import dev.odradek.server.lab.reset.ConsumerRewinder;
import dev.odradek.server.lab.reset.DormantClients;
import dev.odradek.server.lab.reset.ShareRewinder;
import dev.odradek.server.lab.rule.FaultRules;
import dev.odradek.server.lab.rule.RecentErrors;
import dev.odradek.server.request.KafkaRelease;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the brokers of a test cluster share, and what outlives their restarts: directories, configs,
 * the metadata store, clocks and fault rules.
 */
final class TestClusterEnvironment implements AutoCloseable {
  final SystemClock realClock = new SystemClock();
  final AdvanceableClock clock = new AdvanceableClock(realClock);
  final AdvancedRecordTimes recordTimes = new AdvancedRecordTimes(clock);
  final ClientGate clientGate = new ClientGate();
  final ConsumerRewinder rewinder = new ConsumerRewinder();
  final DormantClients dormantClients = new DormantClients();
  final ShareRewinder shareRewinder = new ShareRewinder(rewinder::baseline);
  final FaultRules rules = new FaultRules();
  final RecentErrors failedRequests = new RecentErrors();
  final KafkaRelease release;
  final BrokerLimits limits;
  final int firstBrokerId;

  /** True if the data outlives the cluster. Otherwise fsync is skipped. */
  final boolean isDurable;

  private final List<Integer> ports;
  private final Map<String, String> brokerProperties;
  private final Map<String, String> clientConfig = new HashMap<>();
  private @Nullable Path temporaryDir;
  private @Nullable LocalClusterDir clusterDir;

  TestClusterEnvironment(TestClusterConfig config) {
    release = config.release;
    limits = BrokerLimits.shareOfProcess(config.brokers);
    ports = config.ports;
    isDurable = config.hasAny(LOG_DIRS, LOG_DIR);
    brokerProperties = new HashMap<>(config.brokerProperties);
    firstBrokerId =
        config.hasAny(NODE_ID, BROKER_ID) ? new BrokerConfig(brokerProperties).nodeId() : 1;
    if (!config.hasAny(PORT, HOST_NAME, ADVERTISED_HOST_NAME)) {
      brokerProperties.putIfAbsent(LISTENERS.name(), "PLAINTEXT://localhost:0");
    }
    brokerProperties.putIfAbsent(
        OFFSETS_TOPIC_NUM_PARTITIONS.name(), String.valueOf(config.brokers));
    brokerProperties.putIfAbsent(
        TRANSACTION_STATE_LOG_NUM_PARTITIONS.name(), String.valueOf(config.brokers));
    brokerProperties.putIfAbsent(
        ShareConfigKeys.STATE_TOPIC_NUM_PARTITIONS.name(), String.valueOf(config.brokers));
    // A test that advances the clock just past a short transaction timeout expects the abort.
    brokerProperties.putIfAbsent(
        TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS.name(), "1");
  }

  void open(TestClusterConfig config) {
    if (!ports.isEmpty() && ports.size() != config.brokers) {
      throw new StartupException(
          "The ports %s do not fit %d brokers. Give one for each."
              .formatted(ports, config.brokers));
    }
    // A config that was copied from a KRaft cluster may name voters.
    if (brokerProperties.keySet().stream()
        .anyMatch(key -> key.matches("controller\\.quorum\\..*|process\\.roles"))) {
      brokerProperties.putIfAbsent(CONTROLLER_QUORUM_SHARED.name(), "false");
      if (new BrokerConfig(brokerProperties).quorum() != null) {
        throw new StartupException(
            "An embedded cluster needs no voters. Remove process.roles and controller.quorum.*.");
      }
    }
    if (!isDurable) {
      try {
        temporaryDir = LocalDisk.newTemporaryDirectory();
      } catch (IOException e) {
        throw new StartupException(
            "Could not make a temporary directory ("
                + e
                + "). Check java.io.tmpdir, or give a log directory.",
            e);
      }
      brokerProperties.put(LOG_DIRS.name(), temporaryDir.toString());
    }
    if (isDurable) {
      requireLogDirFits(config.brokers);
    }
    LocalSecurity security = config.security();
    if (security.isEnabled()) {
      clientConfig.putAll(security.clientConfig(brokerProperties));
      brokerProperties.putAll(security.applyTo(brokerProperties, config.brokers));
      brokerProperties.remove(SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL.name());
    }
    if (config.brokers > 1) {
      clusterDir =
          new LocalClusterDir(brokerProperties, config.brokers, new FaultInjectingDisk(isDurable));
    }
  }

  private void requireLogDirFits(int brokers) {
    Path logDir = new BrokerConfig(brokerProperties).logDirs().get(0);
    if (brokers == 1
        ? LocalClusterDir.belongsToLocalCluster(new LocalDisk(), logDir)
        : LocalClusterDir.belongsToSingleBroker(new LocalDisk(), logDir)) {
      throw new StartupException(
          "The log directory %s is that of %s. Nothing was changed. Start as many brokers as it had, or choose another directory."
              .formatted(logDir, brokers == 1 ? "several brokers" : "a single broker"));
    }
  }

  /** Returns the security configs that a Java client needs. */
  Map<String, String> clientConfig() {
    return new HashMap<>(clientConfig);
  }

  BrokerConfig configOf(int id) {
    var brokerConfig = new BrokerConfig(propertiesOf(id));
    if (ports.isEmpty()) {
      return brokerConfig;
    }
    List<Endpoint> endpoints =
        new ArrayList<>(brokerConfig.listeners().stream().map(ListenerConfig::bound).toList());
    endpoints.set(0, endpoints.get(0).withPort(ports.get(id - firstBrokerId)));
    return configOf(id, endpoints);
  }

  BrokerConfig configOf(int id, List<Endpoint> endpoints) {
    Map<String, String> properties = propertiesOf(id);
    properties.put(
        LISTENERS.name(), endpoints.stream().map(Endpoint::toString).collect(joining(",")));
    return new BrokerConfig(properties);
  }

  private Map<String, String> propertiesOf(int id) {
    return clusterDir == null ? new HashMap<>(brokerProperties) : clusterDir.propertiesOf(id);
  }

  /**
   * Returns the source of sessions on the shared metadata store, or null for a single broker, which
   * opens its own store.
   */
  @Nullable Supplier<MetadataStore> sessions() {
    return clusterDir == null ? null : clusterDir::newSession;
  }

  /** Fences a paused broker, as the expiry of its ZooKeeper session would. */
  void expireSession(int id, int epoch) {
    withSharedStore(store -> BrokerLifecycle.fence(store, id, epoch));
  }

  /** If this broker is the controller, vacates the role so that another broker takes it. */
  void resignController(int id) {
    withSharedStore(
        store -> {
          List<ZNodeOp> writes = BrokerZNodeState.read(store, id).resignController();
          if (!writes.isEmpty()) {
            store.write(writes);
          }
        });
  }

  private void withSharedStore(Consumer<MetadataStore> change) {
    if (clusterDir != null) {
      try (MetadataStore store = clusterDir.newSession()) {
        change.accept(store);
      }
    }
  }

  @Override
  public void close() {
    realClock.close();
    if (clusterDir != null) {
      clusterDir.close();
    }
    if (temporaryDir != null) {
      try {
        new LocalDisk().deleteTree(temporaryDir);
      } catch (IOException e) {
        throw new UncheckedIOException("Could not delete " + temporaryDir, e);
      }
    }
  }
}
