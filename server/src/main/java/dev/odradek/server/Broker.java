package dev.odradek.server;

import static dev.odradek.server.settings.BrokerSetting.BROKER_RACK;
import static dev.odradek.server.settings.BrokerSetting.CONNECTIONS_MAX_IDLE_MS;
import static dev.odradek.server.settings.BrokerSetting.GROUP_INITIAL_REBALANCE_DELAY_MS;
import static dev.odradek.server.settings.BrokerSetting.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerSetting.GROUP_MAX_SIZE;
import static dev.odradek.server.settings.BrokerSetting.GROUP_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerSetting.NUM_NETWORK_THREADS;
import static dev.odradek.server.settings.BrokerSetting.OFFSETS_COMMIT_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerSetting.QUEUED_MAX_REQUEST_BYTES;
import static dev.odradek.server.settings.BrokerSetting.SOCKET_LISTEN_BACKLOG_SIZE;
import static dev.odradek.server.settings.BrokerSetting.SOCKET_RECEIVE_BUFFER_BYTES;
import static dev.odradek.server.settings.BrokerSetting.SOCKET_REQUEST_MAX_BYTES;
import static dev.odradek.server.settings.BrokerSetting.SOCKET_SEND_BUFFER_BYTES;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.GroupSettings;
import dev.odradek.log.LogContext;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.store.DataFolder;
import dev.odradek.log.store.DataFolders;
import dev.odradek.log.store.LogStore;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.controller.Controller;
import dev.odradek.metadata.controller.Membership;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.platform.Threads;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.upkeep.Mover;
import dev.odradek.server.network.NetworkSettings;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.settings.BrokerSetting;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import dev.odradek.server.settings.LiveSettings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running broker. Any number can live in a JVM, and each closes completely. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
  private static final int MAX_OPEN_FILES = 2048;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final BrokerSettings settings;
  private final DataFolders folders;
  private final Disk disk;
  private final Clock clock;

  /** What has been started, the latest first: the order in which to stop. */
  private final Deque<Closeable> started = new ArrayDeque<>();

  private final List<Endpoint> bound = new ArrayList<>();
  private final List<Endpoint> published = new ArrayList<>();
  private OptionalLong epoch = OptionalLong.empty();

  private Broker(BrokerSettings settings, Disk disk, Clock clock) {
    this.settings = settings;
    this.folders = new DataFolders(disk, settings.dataFolders());
    this.disk = disk;
    this.clock = clock;
  }

  /** Returns once the broker serves, or throws {@link StartupException} with nothing left open. */
  public static Broker start(Map<String, String> settings) {
    var clock = new SystemClock();
    var broker = new Broker(new BrokerSettings(settings), new LocalDisk(), clock);
    broker.started.push(clock::close);
    return broker.start();
  }

  public static Broker start(Map<String, String> settings, Disk disk, Clock clock) {
    return new Broker(new BrokerSettings(settings), disk, clock).start();
  }

  private Broker start() {
    settings.warnings().forEach(LOG::warn);
    try {
      assemble();
      return this;
    } catch (IOException | RuntimeException e) {
      close();
      Throwable cause = e instanceof CompletionException ? requireNonNull(e.getCause()) : e;
      if (cause instanceof StoreException && cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw cause instanceof IOException io
          ? DataFolder.unusable(dataFolders().get(0), io)
          : cause instanceof RuntimeException unchecked
              ? unchecked
              : new IllegalStateException(cause);
    }
  }

  private void assemble() throws IOException {
    // First, so that a busy port is reported before a folder is made or recovered.
    SocketServer network = listen();
    keep(folders).open(settings.nodeId());
    MetadataStore store = keep(new LocalTree(disk, folders.metadataFolder())).newSession();
    started.push(store::close);
    String clusterId = findOrFoundCluster(store);
    var live = new LiveSettings(settings);
    started.push(live::close);

    ExecutorService upkeep = Threads.elastic("upkeep");
    started.push(() -> Threads.finish(upkeep)); // After the logs, whose closing ends its work.
    ExecutorService background = Threads.pool("background", Math.max(2, CORES / 2));
    var logs =
        new LogStore(
            new LogContext(new OpenFiles(disk, MAX_OPEN_FILES), clock, background),
            folders.joinCluster(clusterId));
    started.push(() -> logs.close(epoch));
    started.push(() -> Threads.finish(background));
    var replicas = new ReplicaManager(settings.nodeId(), logs, live::topicDefaults, clock);
    started.push(replicas::resignAll);
    var groups =
        new GroupCoordinator(
            settings.nodeId(),
            ReplicatedLog.opener(replicas, settings.int32(OFFSETS_COMMIT_TIMEOUT_MS), clock),
            groupSettings(),
            clock,
            background);
    started.push(groups::close);
    Chores chores = keep(new Chores(live, replicas, groups, clock, upkeep));

    var registration =
        new Registration(
            settings.nodeId(),
            List.copyOf(published),
            settings.text(BROKER_RACK.setting()),
            folders.first().directoryId());
    epoch = OptionalLong.of(new Membership(store, clusterId, clock).join(registration, replicas));
    ExecutorService metadataThread = Threads.pool("metadata", 1);
    var cluster = new Cluster(clusterId, store, metadataThread, clock);
    started.push(cluster::close);
    started.push(() -> Threads.finish(metadataThread));
    cluster
        .follow(
            List.of(
                live,
                replicas,
                groups,
                chores,
                new Controller(settings.nodeId(), store, live::topicDefaults, clock)))
        .join();

    ExecutorService workers = Threads.pool("worker", Math.max(2, CORES));
    started.push(() -> Threads.finish(workers));
    network.serve(
        new Apis(live, cluster, replicas, new Mover(upkeep), groups, clock, workers).table(),
        clock);
    started.push(network::close); // Again, because requests must end before what serves them.
  }

  private SocketServer listen() {
    long maxQueuedBytes = settings.int64(QUEUED_MAX_REQUEST_BYTES);
    var network =
        new SocketServer(
            new NetworkSettings(
                settings.isSet(NUM_NETWORK_THREADS)
                    ? settings.int32(NUM_NETWORK_THREADS)
                    : Math.min(CORES, 8),
                settings.int32(SOCKET_REQUEST_MAX_BYTES),
                maxQueuedBytes > 0 ? maxQueuedBytes : Long.MAX_VALUE,
                settings.int64(CONNECTIONS_MAX_IDLE_MS),
                settings.int32(SOCKET_SEND_BUFFER_BYTES),
                settings.int32(SOCKET_RECEIVE_BUFFER_BYTES),
                settings.int32(SOCKET_LISTEN_BACKLOG_SIZE)));
    started.push(network::close);
    for (Listener listener : settings.listeners()) {
      Endpoint endpoint = network.bind(listener.bound());
      bound.add(endpoint);
      published.add(listener.published(endpoint.port()));
    }
    return network;
  }

  private String findOrFoundCluster(MetadataStore store) {
    String clusterId = TreeRoot.clusterId(store);
    if (clusterId != null) {
      return clusterId;
    }
    folders.requireUnused();
    return TreeRoot.found(store);
  }

  private GroupSettings groupSettings() {
    return new GroupSettings(
        settings.int32(GROUP_MIN_SESSION_TIMEOUT_MS),
        settings.int32(GROUP_MAX_SESSION_TIMEOUT_MS),
        settings.int32(GROUP_INITIAL_REBALANCE_DELAY_MS),
        settings.int32(GROUP_MAX_SIZE),
        TimeUnit.MINUTES.toMillis(settings.int64(BrokerSetting.OFFSETS_RETENTION_MINUTES)));
  }

  private <T extends Closeable> T keep(T part) {
    started.push(part);
    return part;
  }

  /** Where the broker listens, with the ports that it got. */
  public List<Endpoint> endpoints() {
    return List.copyOf(bound);
  }

  public int port() {
    return bound.get(0).port();
  }

  /** The one that holds the metadata comes first. */
  public List<Path> dataFolders() {
    return folders.paths();
  }

  /** Stops serving, syncs every log and frees the folder. One part's failure stops no other's. */
  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (IOException | RuntimeException e) {
        LOG.error(
            "The stop was not clean, so the next start will check the logs: {}", e.toString());
      }
    }
  }
}
