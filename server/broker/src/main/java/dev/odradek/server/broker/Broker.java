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
import dev.odradek.server.console.ConsoleBackend;
import dev.odradek.server.console.ConsoleMounts;
import dev.odradek.server.http.HttpBackend;
import dev.odradek.server.http.HttpListener;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.jmx.BrokerBeans;
import dev.odradek.server.jmx.BrokerState;
import dev.odradek.server.metrics.RequestMetrics;
import dev.odradek.server.network.ConnectionQuotas;
import dev.odradek.server.network.NettyInterBrokerClient;
import dev.odradek.server.network.NetworkConfig;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.request.ApiOverrides;
import dev.odradek.server.request.Route;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.security.ListenerSecurityRegistry;
import dev.odradek.server.seed.LocalBrokers;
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

/**
 * One running broker: a {@link BrokerCore} with its listeners and threads. Its counterpart in Kafka
 * is {@code BrokerServer}. Any number can run in one JVM, and closing one releases all that it
 * holds.
 *
 * <h2>Starting</h2>
 *
 * <p>What can fail without changing anything comes first, and clients come last.
 *
 * <ol>
 *   <li>Load keys and bind the ports, so that a bad config or a busy port is reported before a log
 *       directory is touched. No Kafka connection is accepted yet. The HTTP listener does answer,
 *       with the reason why the broker is unavailable.
 *   <li>Lock the log directories, connect to the metadata store, and check that both belong to one
 *       cluster and that the broker id is free ({@link ClusterMembership}).
 *   <li>Open and recover the logs.
 *   <li>Register in the store. This needs the logs: a broker that did not stop cleanly reports
 *       where they end, and gives up its place in the ISRs. {@link #register} returns here.
 *   <li>In {@link #serve}, apply the first cluster snapshot, so that replicas lead or follow and
 *       coordinators start loading. Only then accept connections.
 * </ol>
 *
 * <h2>Stopping</h2>
 *
 * <p>Each component is added to a {@link Teardown} when it is created, and is closed in the reverse
 * order. A start that fails halfway runs the same teardown. The rule is that nothing is closed
 * while something that uses it still runs.
 *
 * <ol>
 *   <li>Controlled shutdown: announce the stop, and keep serving until the controller has taken the
 *       broker out of every ISR, for at most ten seconds, and only while the store can be reached.
 *   <li>Stop following the metadata, and with that the fetchers, ISR changes, scheduled tasks and
 *       the controller.
 *   <li>Close the session with the store, which removes the registration. This comes before the
 *       ports close, because other brokers take a closed port of a registered broker for a crash.
 *   <li>Close the client and inter-broker connections, and let the workers finish.
 *   <li>Stop the replicas, which completes every wait for replication, and then the coordinators,
 *       which were among those waiting.
 *   <li>Fsync and close the logs, and write the clean shutdown file. Nothing can append by now, so
 *       the file tells the truth.
 *   <li>Unlock the log directories, and close the HTTP listener.
 * </ol>
 *
 * <p>{@link #kill} skips the first step, and closes the logs without an fsync or a clean shutdown
 * file.
 */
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
  private final @Nullable BrokerBeans beans;

  /** Why the broker is not serving, or null while it is. */
  private volatile @Nullable String unavailableReason = "It is waiting for its metadata.";

  private volatile @Nullable ClientHold clientHold;

  private Broker(
      BrokerConfig config,
      BrokerHooks givenHooks,
      @Nullable Supplier<MetadataStore> sharedStore,
      Teardown teardown)
      throws IOException {
    this.config = config;
    clock = givenHooks.clock();
    this.teardown = teardown;
    // The scripts set this property when they are asked for JMX.
    beans =
        Boolean.getBoolean("odradek.jmx")
            ? teardown.register(
                new BrokerBeans(id(), sharedStore == null || id() == 1, clock, () -> state()))
            : null;
    BrokerHooks hooks = beans == null ? givenHooks : givenHooks.observedBy(beans);
    boolean isAlone = sharedStore == null && config.ensemble() == null;
    securityRegistry = teardown.register(new ListenerSecurityRegistry(config, clock));
    if (!isAlone) {
      securityRegistry.credentials(); // This reports a missing login before anything is opened.
    }
    config.warnings(isAlone).forEach(LOG::warn);
    connectionQuotas = new ConnectionQuotas(config, hooks.limits().maxConnections(), clock);
    // The ports are bound first, so that a busy one is reported before a log directory is created
    // or recovered.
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
    var interBrokerClient =
        teardown.register(
            new NettyInterBrokerClient(
                networkConfig.threads(), securityRegistry::credentials, clock));
    Disk disk =
        hooks.reservesDiskSpace()
            ? teardown.register(new ReservingDisk(hooks.disk(), config.logDirs(), clock))
            : hooks.disk();
    BrokerEnvironment environment =
        BrokerEnvironment.withThreads(
            hooks, disk, interBrokerClient, new FaultHandler(config.nodeId()));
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
                socketServer::reconfigure,
                securityRegistry,
                connectionQuotas,
                new RequestMetrics(hasMetrics, clock),
                new BrokerTopicMetrics(hasMetrics || beans != null),
                new ApiOverrides(
                    hooks.apiOverrides().release(),
                    route -> held(hooks.apiOverrides().routeWrapper().apply(route)))),
            teardown);
    // These are added a second time so that they close first: requests and responses must end
    // before the components that serve them.
    teardown.add(interBrokerClient);
    teardown.add(socketServer);
    // The session ends before the ports close, or other brokers would take the stop for a crash.
    teardown.add(membership.store());
    teardown.add(core::stopFollowingMetadata);
    unavailableReason = "It is joining its cluster.";
    core.register();
  }

  /**
   * Returns once the broker is serving, or throws {@link StartupException} with nothing left open.
   */
  public static Broker start(Map<String, String> config) {
    return register(new BrokerConfig(config)).serve();
  }

  static Broker register(BrokerConfig config) {
    var teardown = new Teardown();
    var hooks = BrokerHooks.production(teardown.register(new SystemClock()), 1);
    return register(config, hooks, null, teardown);
  }

  public static Broker start(Map<String, String> config, Disk disk, Clock clock) {
    return register(new BrokerConfig(config), BrokerHooks.withDiskAndClock(disk, clock), null)
        .serve();
  }

  /**
   * Runs the first half of a start, after which the broker is registered but neither leads nor
   * follows. {@link #serve} is the second half.
   *
   * @param sharedStore opens a session with the store that the brokers of this process share, or is
   *     null if the config says which store to use
   */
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

  /**
   * Has clients wait, and {@code /health} say so, until {@link #admitClients}. Call it before
   * {@link #serve}.
   */
  void holdClients() {
    clientHold = teardown.register(new ClientHold());
  }

  private Route<?> held(Route<?> route) {
    ClientHold hold = clientHold;
    return hold == null ? route : hold.wrap(route);
  }

  void admitClients() {
    requireNonNull(clientHold).admit();
  }

  /** Returns the parts of this broker that seeding uses. */
  public LocalBrokers.Member asSeedingMember() {
    return new LocalBrokers.Member(components().autoTopicCreation().admin(), core.replicas());
  }

  /**
   * Runs the second half of a start: the broker applies the cluster's metadata, and then accepts
   * connections.
   */
  public Broker serve() {
    try {
      if (beans != null) {
        core.addListener(beans);
      }
      RequestServices services = core.start().join();
      if (beans != null) {
        beans.export(core.beanSources(services, socketServer));
      }
      securityRegistry.validateDynamicConfig();
      socketServer.serve(services, connectionQuotas, clock);
      unavailableReason = null;
      core.whenFailed().thenAccept(reason -> unavailableReason = reason);
      return this;
    } catch (RuntimeException e) {
      teardown.run();
      throw explainStartupFailure(e, config);
    }
  }

  /**
   * Turns a failure of the config, the disk or the store into a {@link StartupException} that says
   * what to do.
   */
  static RuntimeException explainStartupFailure(Exception failure, BrokerConfig config) {
    Throwable cause =
        failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
    if (cause instanceof ConfigException || cause instanceof StartupException) {
      return config.explain((RuntimeException) cause);
    }
    if (cause instanceof MetadataStoreException) {
      cause =
          cause.getCause() instanceof IOException io
              ? io
              : config.explain(
                  new StartupException(
                      cause.getMessage() + ". Start again once it is well.", cause));
    }
    return cause instanceof IOException io
        ? config.explain(LockedLogDir.unusable(config.logDirs().get(0), io))
        : cause instanceof RuntimeException unchecked
            ? unchecked
            : new IllegalStateException(cause);
  }

  private BrokerState state() {
    String reason = unavailableReason();
    return reason == null
        ? BrokerState.RUNNING
        : reason.equals(STOPPING) ? BrokerState.SHUTTING_DOWN : BrokerState.STARTING;
  }

  public int id() {
    return config.nodeId();
  }

  /** Returns the bound endpoints, with the actual port where the config said 0. */
  public List<Endpoint> endpoints() {
    return List.copyOf(boundEndpoints);
  }

  public int port() {
    return boundEndpoints.get(0).port();
  }

  /** Returns the log directories. The one that holds the local metadata comes first. */
  public List<Path> logDirs() {
    return membership.logDirs().paths();
  }

  /**
   * Completes with the reason if the broker cannot go on, because another process has taken its id
   * or after a fatal fault. It then leads no partition, and its owner has to close it.
   */
  public CompletableFuture<String> whenFailed() {
    return core.whenFailed();
  }

  /** Stops reacting to the cluster. A later {@link #close} then skips the controlled shutdown. */
  public void stopFollowingMetadata() {
    core.stopFollowingMetadata();
  }

  /**
   * Has the controller move leaderships to other brokers, and returns when that is done or has
   * timed out.
   */
  public void controlledShutdown() {
    unavailableReason = STOPPING;
    membership.store().shortenWaits();
    core.controlledShutdown().join();
  }

  /** Returns the address of the web console, if there is one. */
  public Optional<URI> consoleUri() {
    return Optional.ofNullable(http).map(HttpListener::uri);
  }

  @Override
  public @Nullable String unavailableReason() {
    String reason = unavailableReason;
    ClientHold hold = clientHold;
    return reason == null && hold != null && hold.isActive()
        ? "It is creating its topics and writing their seeds."
        : reason;
  }

  @Override
  public ListenerSecurity listenerSecurity(String listener) {
    return securityRegistry.of(listener);
  }

  @Override
  public List<HttpMount> mounts() {
    return ConsoleMounts.of(this::consoleBackend, List.of());
  }

  public ConsoleBackend consoleBackend() {
    return core.consoleBackend();
  }

  public BrokerComponents components() {
    return core.components();
  }

  /**
   * Stops as a crash would, with no controlled shutdown and no fsync, but releases all that the
   * broker holds.
   */
  public synchronized void kill() {
    unavailableReason = STOPPING;
    core.markKilled();
    teardown.run();
  }

  /**
   * Stops cleanly: does a controlled shutdown, stops serving, fsyncs every log and unlocks the log
   * directories.
   */
  @Override
  public synchronized void close() {
    controlledShutdown();
    teardown.run();
  }
}
