package dev.odradek.server;

import dev.odradek.log.store.DataFolders;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.security.ZooKeeperLogin;
import dev.odradek.server.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Path;

/** Moves the metadata of a broker that has run alone into ZooKeeper, so that others can join it. */
final class MetadataMove {
  private MetadataMove() {}

  /**
   * Returns what to tell the operator, or throws {@link StartupException}. The broker has to be
   * stopped.
   */
  static String run(BrokerSettings settings) {
    Ensemble ensemble = settings.ensemble();
    if (ensemble == null) {
      throw new StartupException(
          "--move-metadata needs to know where to. Add --set zookeeper.connect=HOST:PORT, or put it in the file.");
    }
    Disk disk = new LocalDisk();
    try (var folders = new DataFolders(disk, settings.dataFolders());
        var clock = new SystemClock()) {
      if (SharedHome.isOfSeveralBrokers(disk, folders.paths().get(0))) {
        throw new StartupException(
            "The data folder %s is that of several brokers in one process. Only a single broker's metadata can be moved."
                .formatted(folders.paths().get(0)));
      }
      if (!folders.hasMetadata()) {
        throw new StartupException(
            "The data folder %s holds no metadata/journal, so there is nothing to move. Name the broker's folder with --data-dir or log.dirs."
                .formatted(folders.paths().get(0)));
      }
      folders.open(settings.nodeId());
      try (var tree = new LocalTree(disk, folders.metadataFolder());
          MetadataStore target = ZooKeeperLogin.connect(settings, clock)) {
        TreeRoot.copy(String.valueOf(TreeRoot.clusterId(tree.newSession())), tree.export(), target);
      }
      Path kept = folders.metadataFolder().resolveSibling("metadata-before-zookeeper");
      disk.deleteTree(kept);
      disk.rename(folders.metadataFolder(), kept);
      disk.syncFolder(folders.first().path());
      return "The metadata is now in %s. Start the broker with %s set. The old copy is in %s."
          .formatted(ensemble, ensemble.setting(), kept);
    } catch (IOException | RuntimeException e) {
      throw Broker.explained(e, settings);
    }
  }
}
