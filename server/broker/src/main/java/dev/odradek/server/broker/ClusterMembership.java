package dev.odradek.server.broker;

import dev.odradek.log.store.LockedLogDir;
import dev.odradek.log.store.LockedLogDirs;
import dev.odradek.metadata.controller.BrokerLifecycle;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.platform.StartupException;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.security.SecureZooKeeperConnector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What ties a broker to its cluster: its session with the metadata store, and its locked log
 * directories, checked to belong to the same cluster.
 *
 * @param isAlone true for a standalone broker, whose store no other broker can ever use
 */
record ClusterMembership(
    LockedLogDirs logDirs, MetadataStore store, String clusterId, boolean isAlone) {

  /**
   * Locks the log directories and connects to the store. If all are new, it creates a cluster. If
   * they do not belong together, it throws and changes nothing.
   */
  static ClusterMembership open(
      BrokerConfig config,
      BrokerEnvironment environment,
      @Nullable Supplier<MetadataStore> sharedStore,
      Teardown teardown)
      throws IOException {
    Path firstLogDir = config.logDirs().get(0);
    if (LocalClusterDir.belongsToLocalCluster(environment.disk(), firstLogDir)) {
      throw new StartupException(
          "The log directory %s is that of several brokers. Nothing was changed. Add --brokers, or choose another directory with --data-dir."
              .formatted(firstLogDir));
    }
    LockedLogDirs logDirs =
        teardown.register(new LockedLogDirs(environment.disk(), config.logDirs()));
    logDirs.open(config.nodeId());
    ZkConnectConfig ensemble = config.ensemble();
    if (ensemble != null && logDirs.hasMetadata()) {
      throw new StartupException(
          "The log directory %s holds the metadata of a broker that ran alone. Nothing was changed. Add --move-metadata to a bin/odradek command with these configs, once, or remove %s."
              .formatted(logDirs.first().path(), ensemble.configKey()));
    }
    MetadataStore store =
        teardown.register(
            sharedStore != null
                ? sharedStore.get()
                : ensemble != null
                    ? SecureZooKeeperConnector.connect(config, environment.clock())
                    : teardown
                        .register(new LocalMetadataTree(environment.disk(), logDirs.metadataDir()))
                        .newSession());
    var bootstrap = ClusterBootstrap.of(config, environment.disk());
    String clusterId = ClusterZNodes.clusterId(store);
    if (clusterId == null) {
      logDirs.anyUsed().ifPresent(used -> rejectEmptyStore(used, ensemble));
      clusterId = bootstrap.createCluster(store);
    }
    logDirs.requireCluster(clusterId);
    if (ensemble != null && config.quorum() != null) {
      // The node waits for an old registration of its id to expire. Sessions expire only while
      // there is a quorum, which may need this node's voter, and their timeouts restart with each
      // election. A node that exited at once might never get its id back.
      BrokerLifecycle.awaitFreeId(
          store,
          config.nodeId(),
          logDirs.first().directoryId(),
          environment.clock(),
          2L * ensemble.sessionTimeoutMs());
    }
    BrokerLifecycle.requireFreeId(store, config.nodeId(), logDirs.first().directoryId());
    bootstrap.applyTo(store, clusterId);
    return new ClusterMembership(
        logDirs, store, clusterId, sharedStore == null && ensemble == null);
  }

  private static void rejectEmptyStore(LockedLogDir used, @Nullable ZkConnectConfig ensemble) {
    throw new StartupException(
        ensemble == null
            ? "The log directory %s has lost its metadata/journal, which lists its topics. Nothing was changed. Restore that file, add the directory that has it to log.dirs, or choose an empty directory. If it is a cluster's, set zookeeper.connect or controller.quorum.voters."
                .formatted(used.path())
            : "%s is empty, but the log directory %s holds data of cluster %s. Nothing was changed. Check %s and any chroot, or restore the data that was there. To start a new cluster, choose an empty directory."
                .formatted(ensemble, used.path(), used.clusterId(), ensemble.configKey()));
  }
}
