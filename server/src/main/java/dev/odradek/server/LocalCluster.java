package dev.odradek.server;

import static dev.odradek.server.settings.BrokerSetting.ADVERTISED_LISTENERS;
import static dev.odradek.server.settings.BrokerSetting.BROKER_ID;
import static dev.odradek.server.settings.BrokerSetting.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerSetting.LISTENERS;
import static dev.odradek.server.settings.BrokerSetting.LOG_DIRS;
import static dev.odradek.server.settings.BrokerSetting.NODE_ID;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.store.DataFolder;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Several brokers in one process, which replicate over sockets and share one local store. Each has
 * a folder {@code broker-<id>} in every data folder, and listens one port above the one before it.
 */
public final class LocalCluster implements AutoCloseable {
  public static final int MAX_BROKERS = 32;
  private static final String METADATA = "cluster-metadata";

  private final Map<String, String> given;
  private final BrokerSettings settings;
  private final int size;
  private final Disk disk;
  private final Clock clock;
  private final Teardown teardown;
  private final LocalTree tree;
  private final SortedMap<Integer, Broker> running = new TreeMap<>();

  private LocalCluster(
      Map<String, String> given,
      BrokerSettings settings,
      int size,
      Disk disk,
      Clock clock,
      Teardown teardown)
      throws IOException {
    this.given = given;
    this.settings = settings;
    this.size = size;
    this.disk = disk;
    this.clock = clock;
    this.teardown = teardown;
    Path home = settings.dataFolders().get(0);
    if (settings.ensemble() != null || settings.nodeId() != 1) {
      throw new StartupException(
          "The brokers of one process have the ids from 1, and need no ZooKeeper. Remove node.id and zookeeper.connect, or --brokers.");
    }
    if (disk.exists(home.resolve("meta.properties"))) {
      throw new StartupException(
          "The data folder %s is that of a single broker. Nothing was changed. Leave out --brokers, or choose another folder with --data-dir."
              .formatted(home));
    }
    teardown.keep(DataFolder.lock(disk, home));
    tree = teardown.keep(new LocalTree(disk, home.resolve(METADATA)));
    teardown.add(this::stopAll);
    // All are registered before any acts, or the first would find the others' partitions offline.
    for (int id = 1; id <= size; id++) {
      running.put(id, join(id));
    }
    running.values().forEach(Broker::serve);
  }

  /** Returns once all serve, or throws {@link StartupException} with nothing left open. */
  public static LocalCluster start(Map<String, String> settings, int size) {
    var checked = new BrokerSettings(settings);
    var teardown = new Teardown();
    try {
      return new LocalCluster(
          settings, checked, size, new LocalDisk(), teardown.keep(new SystemClock()), teardown);
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw Broker.explained(e, checked);
    }
  }

  /** Whether the folder is that of several brokers, which one alone must not take for empty. */
  static boolean isHome(Disk disk, Path folder) {
    return disk.exists(folder.resolve(METADATA));
  }

  private Broker join(int id) {
    Map<String, String> own = new HashMap<>(given);
    own.remove(BROKER_ID.key());
    own.put(NODE_ID.key(), String.valueOf(id));
    own.putIfAbsent(DEFAULT_REPLICATION_FACTOR.key(), String.valueOf(Math.min(size, 3)));
    own.put(
        LOG_DIRS.key(),
        settings.dataFolders().stream()
            .map(folder -> folder.resolve("broker-" + id).toString())
            .collect(joining(",")));
    own.put(LISTENERS.key(), shifted(settings.listeners().stream().map(Listener::bound), id - 1));
    own.put(
        ADVERTISED_LISTENERS.key(),
        shifted(
            settings.listeners().stream().map(Listener::advertised).filter(Objects::nonNull),
            id - 1));
    return Broker.join(new BrokerSettings(own), disk, clock, tree::newSession, new Teardown());
  }

  private static String shifted(Stream<Endpoint> endpoints, int steps) {
    return endpoints
        .map(
            each ->
                new Endpoint(
                        each.listener(), each.host(), each.port() == 0 ? 0 : each.port() + steps)
                    .toString())
        .collect(joining(","));
  }

  /** Those that are running, by id. */
  public synchronized List<Broker> brokers() {
    return List.copyOf(running.values());
  }

  public synchronized void stop(int id) {
    requireNonNull(running.remove(id)).close();
  }

  /** Starts a broker that was stopped, or one more. */
  public synchronized Broker start(int id) {
    Broker broker = join(id).serve();
    running.put(id, broker);
    return broker;
  }

  /** None hears of another's stop, so all are still in sync at the next start. */
  private void stopAll() {
    running.values().forEach(Broker::freeze);
    running.values().forEach(Broker::close);
  }

  @Override
  public synchronized void close() {
    teardown.run();
  }
}
