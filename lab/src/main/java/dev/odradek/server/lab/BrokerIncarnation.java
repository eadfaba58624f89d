package dev.odradek.server.lab;

import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_SESSION_TIMEOUT_MS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.replica.Partition;
import dev.odradek.server.broker.Broker;
import dev.odradek.server.broker.BrokerComponents;
import dev.odradek.server.broker.BrokerHooks;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.lab.fault.FaultyInterBrokerClient;
import dev.odradek.server.lab.fault.PauseGate;
import dev.odradek.server.lab.rule.FaultInterceptor;
import dev.odradek.server.lab.rule.ShareSessionPartitions;
import dev.odradek.server.request.ApiOverrides;
import dev.odradek.server.request.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One run of a {@link TestBroker}, from its start until it is stopped or killed. */
final class BrokerIncarnation {
  final PauseGate pauseGate;
  final Broker broker;
  final BrokerComponents components;
  private final TestClusterEnvironment environment;
  private final BrokerConfig config;
  private CompletableFuture<Void> resumed = completedFuture(null);
  private Clock.Timer sessionExpiry = () -> {};

  /** Starts a broker and registers it. The broker does not serve requests yet. */
  BrokerIncarnation(
      TestClusterEnvironment environment,
      BrokerConfig config,
      Disk disk,
      FaultyInterBrokerClient.Reachability reachability,
      Supplier<Stream<BrokerComponents>> allBrokers) {
    this.environment = environment;
    this.config = config;
    pauseGate = new PauseGate(environment.realClock);
    var interceptor =
        new FaultInterceptor(
            config.nodeId(),
            environment.rules,
            environment.failedRequests,
            pauseGate,
            new ShareSessionPartitions(),
            this::snapshot);
    UnaryOperator<Route<?>> routeWrapper =
        route ->
            environment.clientGate.wrap(
                interceptor.wrap(
                    environment.rewinder.wrap(
                        environment.dormantClients.wrap(
                            environment.shareRewinder.wrap(route, allBrokers), allBrokers),
                        config.nodeId(),
                        this::snapshot)));
    var hooks =
        new BrokerHooks(
            disk,
            pauseGate.pausable(environment.clock.wallClockOnly()),
            pauseGate.pausable(environment.clock),
            interBrokerClient ->
                new FaultyInterBrokerClient(interBrokerClient, pauseGate, reachability),
            new ApiOverrides(environment.release, routeWrapper),
            environment.limits,
            environment.isDurable,
            environment.recordTimes,
            () -> environment.rewinder.baseline().firstLeaderEpoch());
    broker = Broker.register(config, hooks, environment.sessions());
    components = broker.components();
  }

  ClusterSnapshot snapshot() {
    return components.cluster().snapshot();
  }

  /** Waits briefly for the coordinators that are loading. */
  void awaitCoordinators() {
    components.groups().list().join();
    components.transactions().whenAllLoaded().join();
  }

  /**
   * Waits for the leaders that are alone in their ISR. Such a leader flushes its log, and only then
   * removes the other replicas from the ELR. This returns once that metadata write is queued.
   */
  void awaitSoleIsrLeaders() {
    List<Partition> waiting =
        components.replicas().all().stream()
            .filter(each -> each.leaderAndIsr().hasCandidatesOutsideIsr())
            .toList();
    if (!waiting.isEmpty()) {
      waiting.forEach(each -> each.whenFlushedAsLeader().join());
      components.cluster().change((store, snapshot) -> snapshot).join();
    }
  }

  /**
   * Pauses the broker like a long garbage collection. Its metadata thread is blocked too, so it
   * sees no change in the cluster. Its session expires if the pause outlasts the session timeout.
   */
  void pause() {
    var blocked = new CompletableFuture<Integer>();
    var resumeSignal = new CompletableFuture<Void>();
    resumed = resumeSignal;
    pauseGate.setPaused(true);
    components
        .cluster()
        .change(
            (store, snapshot) -> {
              blocked.complete(snapshot.brokerEpoch(broker.id()));
              return resumeSignal.join();
            });
    int epoch = blocked.join();
    // A paused controller could not react to any other fault until the pause ended.
    environment.resignController(broker.id());
    sessionExpiry =
        environment.clock.schedule(
            config.get(ZOOKEEPER_SESSION_TIMEOUT_MS),
            () -> environment.expireSession(broker.id(), epoch));
  }

  void resume() {
    unblockMetadataThread();
    pauseGate.setPaused(false);
  }

  private void unblockMetadataThread() {
    sessionExpiry.cancel();
    resumed.complete(null);
  }

  /** Stops the broker from responding to requests and from reacting to the cluster, for good. */
  void freeze() {
    pauseGate.setPaused(true);
    unblockMetadataThread();
    broker.stopFollowingMetadata();
  }

  void kill() {
    freeze();
    pauseGate.end();
    broker.kill();
  }

  /** Closes the broker cleanly, but without a controlled shutdown. */
  void close() {
    freeze();
    pauseGate.end();
    broker.close();
  }
}
