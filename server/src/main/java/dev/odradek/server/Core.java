package dev.odradek.server;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.odradek.log.LogContext;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.log.store.LogStore;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.controller.Controller;
import dev.odradek.metadata.controller.Lookout;
import dev.odradek.metadata.controller.Registrar;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.IsrKeeper;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.ReplicaSettings;
import dev.odradek.replica.follow.Fetchers;
import dev.odradek.replica.upkeep.Mover;
import dev.odradek.server.api.PeerCalls;
import dev.odradek.server.api.Route;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.EnvelopeHandler;
import dev.odradek.server.logging.Chronicle;
import dev.odradek.server.network.Service;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/**
 * A broker without its listening sockets: logs, replicas, coordinators and its share of the
 * controller.
 */
final class Core {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final long HAND_OVER_MS = 10_000;

  private final BrokerSettings settings;

  private final Seat seat;
  private final LiveSettings live;
  private final ReplicaManager replicas;
  private final Registrar registrar;
  private final Cluster cluster;
  private final ExecutorService metadataThread;
  private final List<ClusterListener> listeners = new ArrayList<>();
  private final Apis apis;
  private final Chores chores;
  private final Chronicle chronicle;
  private final PeerCalls deskCalls;
  private final ExecutorService deskThreads;
  private final CompletableFuture<Desk> desk = new CompletableFuture<>();
  private final FaultHandler faults;

  /** What acts by itself, and not on a request. */
  private final Teardown reactions = new Teardown();

  private Supplier<OptionalLong> cleanEpoch = OptionalLong::empty;
  private volatile boolean isDying;

  /**
   * The store may then have lost its data, and be restored from a copy whose ISRs are out of date.
   * The broker's epoch would still match that copy, so it must not claim a clean stop.
   */
  private volatile boolean isStopUnheard;

  /** Opens the logs. Whatever it starts, even if it then fails, is stopped by {@code teardown}. */
  Core(BrokerSettings settings, Machine machine, Seat seat, Frontage frontage, Teardown teardown)
      throws IOException {
    this.settings = settings;

    this.seat = seat;
    faults = machine.faults();
    Clock clock = machine.clock();
    live = new LiveSettings(settings);
    teardown.add(live::close);
    ExecutorService upkeep = machine.pools().open("upkeep", Machine.ELASTIC);
    teardown.add(() -> Threads.finish(upkeep)); // After the logs, whose closing ends its work.
    ExecutorService background = machine.pools().open("background", Math.max(2, CORES / 2));
    var logs =
        new LogStore(
            new LogContext(
                OpenFiles.within(machine.disk(), machine.allowance().files()),
                clock,
                background,
                new ProducerBudget(machine.allowance().producerBytes())),
            seat.folders().joinCluster(seat.clusterId()));
    teardown.add(() -> close(logs, machine));
    teardown.add(() -> Threads.finish(background));
    ReplicaSettings replication = PartSettings.ofReplicas(live);
    replicas = new ReplicaManager(replication, logs, clock);
    metadataThread = machine.pools().open("metadata", 1);
    cluster =
        new Cluster(seat.clusterId(), seat.store(), faults.guardThread(metadataThread), clock);
    ExecutorService workers = machine.pools().open("worker", Math.max(2, CORES));
    Coordinators coordinators =
        teardown.keep(new Coordinators(settings, machine, cluster, replicas, background, workers));
    deskThreads = machine.pools().open("desk", Machine.ELASTIC);
    teardown.add(() -> Threads.finish(deskThreads));
    deskCalls =
        teardown.keep(
            new PeerCalls(
                settings.nodeId(),
                settings.interBrokerListener(),
                replicas::snapshot,
                machine.peers(),
                clock));
    teardown.add(this::storeHighWatermarks);
    teardown.add(replicas::resignAll);
    teardown.add(() -> Threads.finish(workers));
    teardown.add(cluster::close);
    teardown.add(this::freeze);

    var self =
        new Registration(
            settings.nodeId(),
            frontage.published(),
            settings.listeners().stream()
                .collect(toMap(each -> each.bound().listener(), each -> each.protocol().name())),
            settings.find(BrokerConfigKeys.BROKER_RACK),
            seat.folders().first().directoryId(),
            -1,
            false);
    registrar = new Registrar(seat.store(), self, replicas, clock, faults.whenFailed()::complete);
    faults.whenFailed().thenRun(replicas::resignAll);
    var controller =
        new Controller(settings.nodeId(), seat.store(), PartSettings.ofController(live), clock);
    listeners.addAll(
        List.of(live, snapshot -> frontage.follow(live.current(), snapshot), replicas));
    if (!seat.isAlone()) {
      listeners.add(
          reactions.keep(
              new Fetchers(
                  PartSettings.ofFetchers(live), replicas, machine.peers(), clock, upkeep)));
      listeners.add(
          reactions.keep(
              new Lookout(
                  settings.nodeId(),
                  settings.interBrokerListener(),
                  cluster,
                  machine.peers(),
                  clock)));
    }
    listeners.add(coordinators);
    listeners.add(
        reactions.keep(
            new IsrKeeper(
                replication, cluster, replicas, clock, faults.guardThread(metadataThread))));
    chores =
        new Chores(
            live,
            replicas,
            coordinators,
            () -> cluster.change((store, now) -> controller.restorePreferredLeaders(now)),
            clock,
            upkeep);
    listeners.add(reactions.keep(chores));
    chronicle = new Chronicle(settings.nodeId());
    listeners.addAll(List.of(deskCalls::onChange, chronicle, controller));
    apis =
        new Apis(
            live,
            cluster,
            seat.isAlone(),
            machine.allowance(),
            replicas,
            new Mover(upkeep),
            coordinators,
            frontage,
            clock,
            workers);
  }

  private void close(LogStore logs, Machine machine) throws IOException {
    if (isDying) {
      logs.abandon();
    } else {
      logs.close(
          isStopUnheard ? OptionalLong.empty() : cleanEpoch.get(),
          machine.pools().open("closing", Machine.ELASTIC));
    }
  }

  /**
   * A stop that the store has not heard of leaves no clean-stop file to hold the high watermarks.
   */
  private void storeHighWatermarks() throws IOException {
    if (isStopUnheard && !isDying) {
      replicas.storeHighWatermarks();
    }
  }

  /** Has the teardown leave the logs as a crash would. */
  void skipCleanUp() {
    isDying = true;
  }

  /** Registers the broker. It waits for the store. */
  void join() {
    registrar.join(seat.clusterId(), seat.folders().isAnyNew());
    cleanEpoch = registrar::epochToVouchFor;
    if (seat.folders().anyUsed().isEmpty()) {
      apis.coordinators().producerIds.noteNewFolders();
    }
  }

  /** Takes up the roles that the cluster gives it, and is then ready for requests. */
  CompletableFuture<Service> follow() {
    return cluster
        .follow(registrar, listeners.stream().map(faults::guardListener).toList())
        .thenApply(done -> openForRequests());
  }

  private Service openForRequests() {
    Service service =
        apis.service(new Route<>(ApiKey.ENVELOPE, new EnvelopeHandler(desk, deskThreads)));
    desk.complete(
        new Desk(
            settings,
            cluster,
            replicas,
            apis.coordinators().groups,
            service,
            apis.frontage().topicMeters(),
            chronicle,
            deskCalls,
            deskThreads,
            apis.clock()));
    return service;
  }

  /** For a broker that serves. */
  Desk desk() {
    return desk.join();
  }

  /** See {@link Broker#whenFailed}. */
  CompletableFuture<String> whenFailed() {
    return faults.whenFailed();
  }

  /** Completes once other brokers have taken over what they can, or that has been given up on. */
  CompletableFuture<Boolean> handOver() {
    if (cluster.snapshot().brokers().size() < 2
        || metadataThread.isShutdown()
        || whenFailed().isDone()
        || !settings.get(BrokerConfigKeys.CONTROLLED_SHUTDOWN_ENABLE)) {
      return completedFuture(false);
    }
    return cluster
        .change((store, snapshot) -> registrar.announceStop())
        .whenComplete(
            (isAnnounced, storeIsAway) -> isStopUnheard = storeIsAway != null || !isAnnounced)
        .thenCompose(
            isAnnounced ->
                isAnnounced
                    ? cluster.await(this::isRelieved, HAND_OVER_MS).thenApply(this::isRelieved)
                    : completedFuture(false))
        .exceptionally(storeIsAway -> false);
  }

  private boolean isRelieved(ClusterSnapshot snapshot) {
    return snapshot.topics().values().stream()
        .flatMap(topic -> topic.partitions().stream())
        .noneMatch(partition -> partition.leadership().isr().contains(settings.nodeId()));
  }

  /** Stops reacting to the cluster. Requests are still served. */
  void freeze() {
    Threads.finish(metadataThread);
    reactions.run();
  }

  Insides insides() {
    Coordinators coordinators = apis.coordinators();
    return new Insides(
        cluster,
        replicas,
        coordinators.groups,
        coordinators.transactions,
        coordinators.producerIds,
        apis.autoTopics(),
        chores::expireNow);
  }

  ReplicaManager replicas() {
    return replicas;
  }
}
