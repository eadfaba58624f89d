package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.config.BrokerConfigKeys.BROKER_RACK;
import static dev.odradek.server.config.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.HTTP_LISTENER;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.NODE_ID;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.store.LockedLogDir;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.config.ListenerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The directory of the brokers of one process, with the metadata store that they share. Each broker
 * has a log directory {@code broker-<id>} under every entry of {@code log.dirs}, and listens one
 * port above the broker before it. The brokers take their racks in turn from {@code broker.rack},
 * which is a list here. Their ids count from {@code node.id}.
 */
public final class LocalClusterDir implements AutoCloseable {
  private static final String METADATA_DIR = "cluster-metadata";

  private final Map<String, String> properties;
  private final BrokerConfig config;
  private final int brokerCount;
  private final Teardown teardown = new Teardown();
  private final LocalMetadataTree tree;

  /**
   * Locks the directory and opens the store, or throws {@link StartupException} with nothing left
   * open.
   */
  public LocalClusterDir(Map<String, String> properties, int brokerCount, Disk disk) {
    this.properties = properties;
    this.brokerCount = brokerCount;
    config = new BrokerConfig(properties);
    Path root = config.logDirs().get(0);
    if (config.ensemble() != null) {
      throw new StartupException(
          "The brokers of one process need no ZooKeeper. Remove zookeeper.connect and controller.quorum.*, or --brokers.");
    }
    rejectIfForeign(disk, config.logDirs());
    if (belongsToSingleBroker(disk, root)) {
      throw new StartupException(
          "The log directory %s is that of a single broker. Nothing was changed. Leave out --brokers, or choose another directory with --data-dir."
              .formatted(root));
    }
    try {
      teardown.register(LockedLogDir.lock(disk, root));
      tree = teardown.register(new LocalMetadataTree(disk, root.resolve(METADATA_DIR)));
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw Broker.explainStartupFailure(e, config);
    }
  }

  /**
   * Throws if a directory holds files of another program. All brokers' directories are checked
   * first, so that none has been written to when one is rejected.
   */
  static void rejectIfForeign(Disk disk, List<Path> roots) {
    for (Path root : roots) {
      LockedLogDir.rejectIfForeign(disk, root);
      for (int id = 0; id <= LocalCluster.MAX_BROKERS; id++) {
        LockedLogDir.rejectIfForeign(disk, logDirOf(id, root));
      }
    }
  }

  private static Path logDirOf(int id, Path root) {
    return root.resolve("broker-" + id);
  }

  public static boolean belongsToSingleBroker(Disk disk, Path logDir) {
    return disk.exists(logDir.resolve("meta.properties"));
  }

  /**
   * Returns true if the directory is that of several brokers. A single broker must not take it for
   * an empty one.
   */
  public static boolean belongsToLocalCluster(Disk disk, Path logDir) {
    return disk.exists(logDir.resolve(METADATA_DIR));
  }

  public MetadataStore newSession() {
    return tree.newSession();
  }

  public Map<String, String> propertiesOf(int id) {
    int index = id - config.nodeId();
    Map<String, String> brokerProperties = new HashMap<>(properties);
    brokerProperties.remove(BROKER_ID.name());
    brokerProperties.put(NODE_ID.name(), String.valueOf(id));
    brokerProperties.putIfAbsent(
        DEFAULT_REPLICATION_FACTOR.name(), String.valueOf(Math.min(brokerCount, 3)));
    brokerProperties.put(
        LOG_DIRS.name(),
        config.logDirs().stream()
            .map(logDir -> logDirOf(id, logDir).toString())
            .collect(joining(",")));
    brokerProperties.put(
        LISTENERS.name(),
        withPortOffset(config.listeners().stream().map(ListenerConfig::bound), index));
    brokerProperties.put(
        ADVERTISED_LISTENERS.name(),
        withPortOffset(
            config.listeners().stream().map(ListenerConfig::advertised).filter(Objects::nonNull),
            index));
    String racks = config.find(BROKER_RACK);
    if (racks != null) {
      String[] each = racks.split(",", -1);
      brokerProperties.put(BROKER_RACK.name(), each[index % each.length].strip());
    }
    HttpConfig http = config.http();
    if (http != null) {
      brokerProperties.put(HTTP_LISTENER.name(), http.shiftedBy(index));
    }
    return brokerProperties;
  }

  private static String withPortOffset(Stream<Endpoint> endpoints, int portOffset) {
    return endpoints
        .map(each -> each.withPort(each.port() == 0 ? 0 : each.port() + portOffset).toString())
        .collect(joining(","));
  }

  @Override
  public void close() {
    teardown.run();
  }
}
