package dev.odradek.server.broker;

import dev.odradek.log.store.LockedLogDirs;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.security.SecureZooKeeperConnector;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Copies a standalone broker's metadata into ZooKeeper, so that other brokers can join it. This is
 * {@code --move-metadata}.
 */
final class MetadataMigration {
  private MetadataMigration() {}

  /**
   * Returns the message for the operator, or throws {@link StartupException}. The broker must not
   * be running.
   */
  static String run(BrokerConfig config) {
    ZkConnectConfig ensemble = config.ensemble();
    if (ensemble == null) {
      throw new StartupException(
          "--move-metadata needs to know where to. Add --set zookeeper.connect=HOST:PORT, or put it in the file.");
    }
    Disk disk = new LocalDisk();
    try (var logDirs = new LockedLogDirs(disk, config.logDirs());
        var clock = new SystemClock()) {
      if (LocalClusterDir.belongsToLocalCluster(disk, logDirs.paths().get(0))) {
        throw new StartupException(
            "The log directory %s is that of several brokers in one process. Only a single broker's metadata can be moved."
                .formatted(logDirs.paths().get(0)));
      }
      if (!logDirs.hasMetadata()) {
        throw new StartupException(
            "The log directory %s holds no metadata/journal, so there is nothing to move. Name the broker's directory with --data-dir or log.dirs."
                .formatted(logDirs.paths().get(0)));
      }
      logDirs.open(config.nodeId());
      try (var tree = new LocalMetadataTree(disk, logDirs.metadataDir());
          MetadataStore target = SecureZooKeeperConnector.connect(config, clock)) {
        ClusterZNodes.copy(
            String.valueOf(ClusterZNodes.clusterId(tree.newSession())), tree.export(), target);
      }
      Path backup = logDirs.metadataDir().resolveSibling("metadata-before-zookeeper");
      disk.deleteTree(backup);
      disk.rename(logDirs.metadataDir(), backup);
      disk.fsyncDirectory(logDirs.first().path());
      return "The metadata is now in %s. Start the broker with %s set. The old copy is in %s."
          .formatted(ensemble, ensemble.configKey(), backup);
    } catch (IOException | RuntimeException e) {
      throw Broker.explainStartupFailure(e, config);
    }
  }
}
