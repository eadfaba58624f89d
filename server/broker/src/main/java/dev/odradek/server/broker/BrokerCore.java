package dev.odradek.server.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.odradek.log.LogResources;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.log.store.LogManager;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.controller.BrokerFailureDetector;
import dev.odradek.metadata.controller.BrokerLifecycle;
import dev.odradek.metadata.controller.Controller;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.IsrChangeWriter;
import dev.odradek.replica.ReplicaConfig;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.fetcher.ReplicaFetcherManager;
import dev.odradek.replica.maintenance.ReplicaAlterLogDirs;
import dev.odradek.server.api.StateChangeLogger;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.console.ConsoleBackend;
import dev.odradek.server.console.EnvelopeHandler;
import dev.odradek.server.jmx.BeanSources;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.request.InterBrokerConnectionPool;
import dev.odradek.server.request.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/**
 * A broker without its sockets: the logs, replicas, coordinators, controller and request handlers.
 * It reaches the disk, the clock, threads and other brokers only through its {@link
 * BrokerEnvironment}, so the simulation runs the same code. {@link Broker} describes the order of
 * starting and stopping.
 *
 * <p>Components learn of a change in the cluster as listeners, which get each snapshot in a fixed
 * order before any request can see it. The dynamic config comes first, because the others read it.
 * The replicas come before the fetchers and the coordinators, which use their partitions. The
 * controller comes last.
 */
final class BrokerCore {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final long CONTROLLED_SHUTDOWN_TIMEOUT_MS = 10_000;
  private static final long STORE_CHECK_INTERVAL_MS = 2500;

  private final BrokerConfig config;

  private final ClusterMembership membership;
  private final DynamicBrokerConfig liveConfig;
  private final ReplicaManager replicas;
  private final BrokerLifecycle lifecycle;
  private final Cluster cluster;
  private final ExecutorService metadataThread;
  private final List<ClusterListener> listeners = new ArrayList<>();
  private final ApiRoutes apiRoutes;
  private final ScheduledTasks scheduledTasks;
  private final StateChangeLogger stateChangeLogger;
  private final InterBrokerConnectionPool consoleConnections;
  private final ExecutorService consoleThreads;
  private final CompletableFuture<ConsoleBackend> consoleBackend = new CompletableFuture<>();
  private final FaultHandler faults;

  /**
   * The components that act by themselves rather than on a request. They stop with the metadata
   * thread.
   */
  private final Teardown backgroundComponents = new Teardown();

  private Supplier<OptionalLong> cleanShutdownEpoch = OptionalLong::empty;
  private volatile boolean isKilled;

  /**
   * True if the controlled shutdown could not be announced in the store. The store may then have
   * lost its data, and be restored from a backup whose ISRs are out of date. The broker epoch would
   * still match that backup, so the broker must not claim a clean shutdown.
   */
  private volatile boolean isShutdownUnannounced;

  /**
   * Opens the logs and creates the components. Each is added to {@code teardown} at once, so that
   * it is closed even if a later one fails.
   */
  BrokerCore(
      BrokerConfig config,
      BrokerEnvironment environment,
      ClusterMembership membership,
      NetworkComponents networkComponents,
      Teardown teardown)
      throws IOException {
    this.config = config;

    this.membership = membership;
    faults = environment.faults();
    Clock clock = environment.clock();
    liveConfig = new DynamicBrokerConfig(config);
    teardown.add(liveConfig::close);
    ExecutorService maintenance =
        environment.threadPools().open("log-maintenance", BrokerEnvironment.ELASTIC);
    // This runs after the logs have closed, which is what ends a maintenance task.
    teardown.add(() -> Threads.shutdownAndAwait(maintenance));
    ExecutorService background =
        environment.threadPools().open("background", Math.max(2, CORES / 2));
    var logManager =
        new LogManager(
            new LogResources(
                OpenFileCache.within(environment.disk(), environment.limits().maxOpenFiles()),
                clock,
                background,
                new ProducerBudget(environment.limits().producerStateBytes()),
                environment.recordTimes()),
            membership.logDirs().joinCluster(membership.clusterId()));
    teardown.add(() -> closeLogs(logManager, environment));
    teardown.add(() -> Threads.shutdownAndAwait(background));
    ReplicaConfig replicaConfig = ComponentConfigs.replicas(liveConfig);
    replicas = new ReplicaManager(replicaConfig, logManager, clock);
    metadataThread = environment.threadPools().open("metadata", 1);
    cluster =
        new Cluster(
            membership.clusterId(), membership.store(), faults.guardThread(metadataThread), clock);
    ExecutorService workers = environment.threadPools().open("worker", Math.max(2, CORES));
    Coordinators coordinators =
        teardown.register(
            new Coordinators(liveConfig, environment, cluster, replicas, background, workers));
    consoleThreads = environment.threadPools().open("console", BrokerEnvironment.ELASTIC);
    teardown.add(() -> Threads.shutdownAndAwait(consoleThreads));
    ExecutorService quorumThreads =
        environment.threadPools().open("quorum-query", BrokerEnvironment.ELASTIC);
    teardown.add(() -> Threads.shutdownAndAwait(quorumThreads));
    consoleConnections =
        teardown.register(
            new InterBrokerConnectionPool(
                config.nodeId(),
                config.interBrokerListener(),
                replicas::snapshot,
                environment.interBrokerClient(),
                clock));
    teardown.add(this::checkpointHighWatermarksIfUnannounced);
    teardown.add(replicas::stopAll);
    teardown.add(() -> Threads.shutdownAndAwait(workers));
    teardown.add(cluster::close);
    teardown.add(this::stopFollowingMetadata);

    var self =
        new BrokerRegistration(
            config.nodeId(),
            networkComponents.advertised(),
            config.listeners().stream()
                .collect(toMap(each -> each.bound().listener(), each -> each.protocol().name())),
            config.find(BrokerConfigKeys.BROKER_RACK),
            membership.logDirs().first().directoryId(),
            -1,
            false,
            config.isCordoned());
    lifecycle =
        new BrokerLifecycle(
            membership.store(), self, replicas, clock, faults.whenFailed()::complete);
    faults.whenFailed().thenRun(replicas::stopAll);
    var controller =
        new Controller(
            config.nodeId(),
            membership.store(),
            ComponentConfigs.controller(liveConfig, environment.firstLeaderEpoch()),
            clock);
    listeners.addAll(
        List.of(
            liveConfig,
            snapshot -> networkComponents.update(liveConfig.current(), snapshot),
            new DynamicListeners(liveConfig, networkComponents.listenerOpener(), lifecycle),
            snapshot -> logManager.cordon(liveConfig.current().cordonedLogDirs()),
            replicas));
    if (!membership.isAlone()) {
      listeners.add(
          backgroundComponents.register(
              new ReplicaFetcherManager(
                  ComponentConfigs.replicaFetchers(liveConfig),
                  replicas,
                  environment.interBrokerClient(),
                  clock,
                  maintenance)));
      listeners.add(
          backgroundComponents.register(
              new BrokerFailureDetector(
                  config.nodeId(),
                  config.interBrokerListener(),
                  cluster,
                  environment.interBrokerClient(),
                  clock)));
    }
    listeners.add(coordinators);
    listeners.add(
        backgroundComponents.register(
            new IsrChangeWriter(
                replicaConfig, cluster, replicas, clock, faults.guardThread(metadataThread))));
    scheduledTasks =
        new ScheduledTasks(
            liveConfig,
            replicas,
            coordinators,
            () -> cluster.change((store, now) -> controller.electPreferredLeaders(now)),
            clock,
            maintenance);
    listeners.add(backgroundComponents.register(scheduledTasks));
    stateChangeLogger = new StateChangeLogger(config.nodeId());
    listeners.addAll(List.of(consoleConnections::onChange, stateChangeLogger, controller));
    apiRoutes =
        new ApiRoutes(
            liveConfig,
            cluster,
            membership.isAlone(),
            environment.limits(),
            replicas,
            new ReplicaAlterLogDirs(
                maintenance, ComponentConfigs.alterLogDirsRate(liveConfig), clock),
            coordinators,
            networkComponents,
            clock,
            workers,
            environment.interBrokerClient(),
            quorumThreads);
  }

  private void closeLogs(LogManager logManager, BrokerEnvironment environment) throws IOException {
    if (isKilled) {
      logManager.closeWithoutFlush();
    } else {
      logManager.close(
          isShutdownUnannounced ? OptionalLong.empty() : cleanShutdownEpoch.get(),
          environment.threadPools().open("closing", BrokerEnvironment.ELASTIC));
    }
  }

  /**
   * After an unannounced shutdown there is no clean shutdown file to hold the high watermarks, so
   * they are checkpointed.
   */
  private void checkpointHighWatermarksIfUnannounced() throws IOException {
    if (isShutdownUnannounced && !isKilled) {
      replicas.checkpointHighWatermarks();
    }
  }

  /** Makes the teardown leave the logs as a crash would. */
  void markKilled() {
    isKilled = true;
  }

  /** Registers the broker in the metadata store, and blocks until that is done. */
  void register() {
    lifecycle.join(membership.clusterId(), membership.logDirs().isAnyNew());
    cleanShutdownEpoch = lifecycle::epochForCleanShutdown;
    if (membership.logDirs().anyUsed().isEmpty()) {
      apiRoutes.coordinators().producerIds.markAllLogDirsNew();
    }
  }

  /**
   * Starts following the metadata. Completes, with what requests need, once the first snapshot has
   * been applied.
   */
  CompletableFuture<RequestServices> start() {
    return cluster
        .start(lifecycle, listeners.stream().map(faults::guardListener).toList())
        .thenApply(done -> createRequestServices());
  }

  private RequestServices createRequestServices() {
    if (!membership.isAlone()) {
      // With a block of ids in hand, producers can start even while ZooKeeper is unreachable.
      apiRoutes.coordinators().producerIds.reserveBlock();
    }
    RequestServices services =
        apiRoutes.requestServices(
            new Route<>(ApiKey.ENVELOPE, new EnvelopeHandler(consoleBackend, consoleThreads)));
    consoleBackend.complete(
        new ConsoleBackend(
            config,
            liveConfig::topicDefaults,
            cluster,
            replicas,
            apiRoutes.coordinators().groups,
            apiRoutes.coordinators().shares,
            services,
            apiRoutes.networkComponents().topicMetrics(),
            stateChangeLogger,
            consoleConnections,
            consoleThreads,
            apiRoutes.clock()));
    return services;
  }

  /** Blocks until {@link #start} has completed. */
  ConsoleBackend consoleBackend() {
    return consoleBackend.join();
  }

  /** See {@link Broker#whenFailed}. */
  CompletableFuture<String> whenFailed() {
    return faults.whenFailed();
  }

  /**
   * Announces the stop, and waits for the controller to take this broker out of every ISR.
   * Completes with false if that was skipped, failed or timed out.
   */
  CompletableFuture<Boolean> controlledShutdown() {
    if (cluster.snapshot().brokers().size() < 2
        || metadataThread.isShutdown()
        || whenFailed().isDone()
        || !config.get(BrokerConfigKeys.CONTROLLED_SHUTDOWN_ENABLE)) {
      return completedFuture(false);
    }
    return cluster
        .change((store, snapshot) -> lifecycle.beginControlledShutdown())
        .whenComplete(
            (isAnnounced, storeFailure) ->
                isShutdownUnannounced = storeFailure != null || !isAnnounced)
        .thenCompose(
            isAnnounced ->
                isAnnounced ? awaitNoIsr(CONTROLLED_SHUTDOWN_TIMEOUT_MS) : completedFuture(false))
        .exceptionally(storeFailure -> false);
  }

  /** The wait ends early without a store, because no controller can then change an ISR. */
  private CompletableFuture<Boolean> awaitNoIsr(long remainingMs) {
    return cluster
        .await(this::isInNoIsr, STORE_CHECK_INTERVAL_MS)
        .thenApply(this::isInNoIsr)
        .thenCompose(
            hasLeft ->
                hasLeft || remainingMs <= STORE_CHECK_INTERVAL_MS || cluster.staleReason() != null
                    ? completedFuture(hasLeft)
                    : awaitNoIsr(remainingMs - STORE_CHECK_INTERVAL_MS));
  }

  private boolean isInNoIsr(ClusterSnapshot snapshot) {
    return snapshot.topics().values().stream()
        .flatMap(topic -> topic.partitions().stream())
        .noneMatch(partition -> partition.leaderAndIsr().isr().contains(config.nodeId()));
  }

  /**
   * Stops the metadata thread and the background components. Requests are still served, from the
   * last snapshot.
   */
  void stopFollowingMetadata() {
    Threads.shutdownAndAwait(metadataThread);
    backgroundComponents.run();
  }

  BrokerComponents components() {
    Coordinators coordinators = apiRoutes.coordinators();
    return new BrokerComponents(
        cluster,
        replicas,
        coordinators.groups,
        coordinators.transactions,
        coordinators.shares,
        coordinators.producerIds,
        apiRoutes.autoTopicCreation(),
        scheduledTasks::expireNow);
  }

  ReplicaManager replicas() {
    return replicas;
  }

  /** Adds a listener that comes after all components. Call it before {@link #start}. */
  void addListener(ClusterListener listener) {
    listeners.add(listener);
  }

  BeanSources beanSources(RequestServices services, SocketServer socketServer) {
    return new BeanSources(
        config,
        replicas,
        apiRoutes.networkComponents().topicMetrics(),
        stateChangeLogger,
        apiRoutes.coordinators().groups,
        apiRoutes.coordinators().shares,
        scheduledTasks.logTaskScheduler(),
        services.quotaManager(),
        socketServer,
        apiRoutes.limits().heapBytes());
  }
}
