package dev.odradek.server;

import static dev.odradek.server.settings.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.settings.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.HTTP_LISTENER;
import static dev.odradek.server.settings.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.settings.BrokerConfigKeys.NODE_ID;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.store.DataFolder;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.HttpSettings;
import dev.odradek.server.settings.Listener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What the brokers of one process share: a data folder, and the local store in it. Each has a
 * folder {@code broker-<id>} in every data folder, and listens one port above the one before it.
 */
public final class SharedHome implements AutoCloseable {
  private static final String METADATA = "cluster-metadata";

  private final Map<String, String> given;
  private final BrokerSettings settings;
  private final int size;
  private final Teardown teardown = new Teardown();
  private final LocalTree tree;

  /** Throws {@link StartupException} with nothing left open. */
  public SharedHome(Map<String, String> given, int size, Disk disk) {
    this.given = given;
    this.size = size;
    settings = new BrokerSettings(given);
    Path home = settings.dataFolders().get(0);
    if (settings.ensemble() != null || settings.nodeId() != 1) {
      throw new StartupException(
          "The brokers of one process have the ids from 1, and need no ZooKeeper. Remove node.id, zookeeper.connect and controller.quorum.*, or --brokers.");
    }
    refuseIfForeign(disk, settings.dataFolders());
    if (isOfOneBroker(disk, home)) {
      throw new StartupException(
          "The data folder %s is that of a single broker. Nothing was changed. Leave out --brokers, or choose another folder with --data-dir."
              .formatted(home));
    }
    try {
      teardown.keep(DataFolder.lock(disk, home));
      tree = teardown.keep(new LocalTree(disk, home.resolve(METADATA)));
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw Broker.explained(e, settings);
    }
  }

  /** Looks at every broker's folders, so that none has been written to when one is refused. */
  static void refuseIfForeign(Disk disk, List<Path> homes) {
    for (Path home : homes) {
      DataFolder.refuseIfForeign(disk, home);
      for (int id = 1; id <= LocalCluster.MAX_BROKERS; id++) {
        DataFolder.refuseIfForeign(disk, folderOf(id, home));
      }
    }
  }

  private static Path folderOf(int id, Path home) {
    return home.resolve("broker-" + id);
  }

  public static boolean isOfOneBroker(Disk disk, Path folder) {
    return disk.exists(folder.resolve("meta.properties"));
  }

  /** One broker alone must not take such a folder for empty. */
  public static boolean isOfSeveralBrokers(Disk disk, Path folder) {
    return disk.exists(folder.resolve(METADATA));
  }

  public MetadataStore newSession() {
    return tree.newSession();
  }

  public Map<String, String> settingsOf(int id) {
    Map<String, String> own = new HashMap<>(given);
    own.remove(BROKER_ID.name());
    own.put(NODE_ID.name(), String.valueOf(id));
    own.putIfAbsent(DEFAULT_REPLICATION_FACTOR.name(), String.valueOf(Math.min(size, 3)));
    own.put(
        LOG_DIRS.name(),
        settings.dataFolders().stream()
            .map(folder -> folderOf(id, folder).toString())
            .collect(joining(",")));
    own.put(LISTENERS.name(), shifted(settings.listeners().stream().map(Listener::bound), id - 1));
    own.put(
        ADVERTISED_LISTENERS.name(),
        shifted(
            settings.listeners().stream().map(Listener::advertised).filter(Objects::nonNull),
            id - 1));
    HttpSettings http = settings.http();
    if (http != null) {
      own.put(HTTP_LISTENER.name(), http.shiftedBy(id - 1));
    }
    return own;
  }

  private static String shifted(Stream<Endpoint> endpoints, int steps) {
    return endpoints
        .map(each -> each.at(each.port() == 0 ? 0 : each.port() + steps).toString())
        .collect(joining(","));
  }

  @Override
  public void close() {
    teardown.run();
  }
}
