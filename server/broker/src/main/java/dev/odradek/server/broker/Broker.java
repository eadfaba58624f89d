package dev.odradek.server.broker;

import static java.util.Objects.requireNonNull;

import dev.odradek.log.store.LockedLogDir;
import dev.odradek.log.store.ReservingDisk;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.console.ConsoleMounts;
import dev.odradek.server.console.query.ConsoleBackend;
import dev.odradek.server.http.HttpBackend;
import dev.odradek.server.http.HttpListener;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.metrics.RequestMetrics;
import dev.odradek.server.network.ConnectionQuotas;
import dev.odradek.server.network.NettyInterBrokerClient;
import dev.odradek.server.network.NetworkConfig;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.security.InterBrokerCredentials;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.security.ListenerSecurityRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running broker. Any number can live in a JVM, and each closes completely. */
public final class Broker implements AutoCloseable, HttpBackend {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private static final String STOPPING = "It is stopping.";

  private final BrokerConfig config;
  private final Clock clock;
  private final Teardown teardown;
  private final List<Endpoint> boundEndpoints = new ArrayList<>();
  private final SocketServer socketServer;
  private final ConnectionQuotas connectionQuotas;
  private final ListenerSecurityRegistry securityRegistry;
  private final ClusterMembership membership;
  private final BrokerCore core;
  private final @Nullable HttpListener http;

  /** Why it does not serve, unless it does. */
  private volatile @Nullable String unavailableReason = "It is waiting for its metadata.";

  private Broker(
      BrokerConfig config,
      BrokerHooks hooks,
      @Nullable Supplier<MetadataStore> sharedStore,
      Teardown teardown)
      throws IOException {
    this.config = config;
    clock = hooks.clock();
    this.teardown = teardown;
    boolean isAlone = sharedStore == null && config.ensemble() == null;
    securityRegistry = teardown.register(new ListenerSecurityRegistry(config, clock));
    InterBrokerCredentials credentials = isAlone ? null : securityRegistry.credentials();
    config.warnings(isAlone).forEach(LOG::warn);
    connectionQuotas = new ConnectionQuotas(config, hooks.limits().maxConnections(), clock);
    // Now, so that a busy port is reported before a folder is made or recovered.
    NetworkConfig networkConfig = ComponentConfigs.network(config);
    socketServer = teardown.register(new SocketServer(networkConfig, securityRegistry));
    List<Endpoint> advertised = new ArrayList<>();
    for (ListenerConfig listener : config.listeners()) {
      Endpoint endpoint = socketServer.bind(listener.bound());
      boundEndpoints.add(endpoint);
      advertised.add(listener.published(endpoint.port()));
    }
    HttpConfig httpConfig = config.http();
    http = httpConfig == null ? null : teardown.register(new HttpListener(httpConfig, this, clock));
    var peers =
        teardown.register(
            new NettyInterBrokerClient(
                networkConfig.threads(), () -> requireNonNull(credentials), clock));
    Disk disk =
        hooks.reservesDiskSpace()
            ? teardown.register(new ReservingDisk(hooks.disk(), config.logDirs(), clock))
            : hooks.disk();
    BrokerEnvironment environment =
        BrokerEnvironment.withThreads(hooks, disk, peers, new FaultHandler(config.nodeId()));
    membership = ClusterMembership.open(config, environment, sharedStore, teardown);
    securityRegistry.storeBootstrapUsers(membership.store());
    unavailableReason = "It is opening its logs.";
    boolean hasMetrics = config.get(BrokerConfigKeys.METRICS_ENABLE);
    core =
        new BrokerCore(
            config,
            environment,
            membership,
            new NetworkComponents(
                List.copyOf(advertised),
                securityRegistry,
                connectionQuotas,
                new RequestMetrics(hasMetrics, clock),
                new BrokerTopicMetrics(hasMetrics),
                hooks.apiOverrides()),
            teardown);
    // Again, because requests and responses must end before what serves them.
    teardown.add(peers);
    teardown.add(socketServer);
    teardown.add(
        membership.store()); // Before the port closes, or the others would take it for a death.
    teardown.add(core::stopFollowingMetadata);
    unavailableReason = "It is joining its cluster.";
    core.register();
  }

  /** Returns once the broker serves, or throws {@link StartupException} with nothing left open. */
  public static Broker start(Map<String, String> config) {
    return start(new BrokerConfig(config));
  }

  static Broker start(BrokerConfig checked) {
    var teardown = new Teardown();
    var hooks = BrokerHooks.production(teardown.register(new SystemClock()), 1);
    return register(checked, hooks, null, teardown).serve();
  }

  public static Broker start(Map<String, String> config, Disk disk, Clock clock) {
    return register(new BrokerConfig(config), BrokerHooks.withDiskAndClock(disk, clock), null)
        .serve();
  }

  /** The first half of a start: the broker is registered, but takes up no role. */
  public static Broker register(
      BrokerConfig config, BrokerHooks hooks, @Nullable Supplier<MetadataStore> sharedStore) {
    return register(config, hooks, sharedStore, new Teardown());
  }

  private static Broker register(
      BrokerConfig config,
      BrokerHooks hooks,
      @Nullable Supplier<MetadataStore> sharedStore,
      Teardown teardown) {

    try {
      return new Broker(config, hooks, sharedStore, teardown);
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw explainStartupFailure(e, config);
    }
  }

  public Broker serve() {
    try {
      RequestServices services = core.start().join();
      securityRegistry.validateDynamicKeyStores();
      socketServer.serve(services, connectionQuotas, clock);
      unavailableReason = null;
      core.whenFailed().thenAccept(reason -> unavailableReason = reason);
      return this;
    } catch (RuntimeException e) {
      teardown.run();
      throw explainStartupFailure(e, config);
    }
  }

  static RuntimeException explainStartupFailure(Exception failure, BrokerConfig config) {
    Throwable cause =
        failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
    if (cause instanceof ConfigException) {
      return new StartupException(requireNonNull(cause.getMessage()), cause);
    }
    if (cause instanceof MetadataStoreException) {
      cause =
          cause.getCause() instanceof IOException io
              ? io
              : new StartupException(cause.getMessage() + ". Start again once it is well.", cause);
    }
    return cause instanceof IOException io
        ? LockedLogDir.unusable(config.logDirs().get(0), io)
        : cause instanceof RuntimeException unchecked
            ? unchecked
            : new IllegalStateException(cause);
  }

  public int id() {
    return config.nodeId();
  }

  /** Where the broker listens, with the ports that it got. */
  public List<Endpoint> endpoints() {
    return List.copyOf(boundEndpoints);
  }

  public int port() {
    return boundEndpoints.get(0).port();
  }

  /** The one that holds the metadata comes first. */
  public List<Path> logDirs() {
    return membership.logDirs().paths();
  }

  /**
   * Completes with the reason, if another process takes this broker's id or a fault leaves it unfit
   * to go on. It then leads nothing, and its owner has to stop it.
   */
  public CompletableFuture<String> whenFailed() {
    return core.whenFailed();
  }

  /** Stops reacting to the cluster, so that it hands nothing over when it is closed. */
  public void stopFollowingMetadata() {
    core.stopFollowingMetadata();
  }

  /** Returns once other brokers have taken over what they can. */
  public void controlledShutdown() {
    unavailableReason = STOPPING;
    core.controlledShutdown().join();
  }

  /** Its console, if it has one. */
  public Optional<URI> consoleUri() {
    return Optional.ofNullable(http).map(HttpListener::uri);
  }

  @Override
  public @Nullable String unavailableReason() {
    return unavailableReason;
  }

  @Override
  public ListenerSecurity listenerSecurity(String listener) {
    return securityRegistry.of(listener);
  }

  @Override
  public List<HttpMount> mounts() {
    return ConsoleMounts.of(this::desk, List.of());
  }

  public ConsoleBackend desk() {
    return core.desk();
  }

  public BrokerComponents components() {
    return core.components();
  }

  /** Frees what the broker holds, but hands nothing over and syncs no log. */
  public synchronized void kill() {
    unavailableReason = STOPPING;
    core.markKilled();
    teardown.run();
  }

  /** Hands its partitions over, stops serving, syncs every log and frees the folder. */
  @Override
  public synchronized void close() {
    controlledShutdown();
    teardown.run();
  }
}
