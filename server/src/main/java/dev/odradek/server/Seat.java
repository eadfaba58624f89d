package dev.odradek.server;

import dev.odradek.log.store.DataFolder;
import dev.odradek.log.store.DataFolders;
import dev.odradek.metadata.controller.Registrar;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.platform.StartupException;
import dev.odradek.server.security.ZooKeeperLogin;
import dev.odradek.server.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A broker's place in a cluster: its session with the store, and the data folders that go with it.
 *
 * @param isAlone whether no other broker can ever use the store
 */
record Seat(DataFolders folders, MetadataStore store, String clusterId, boolean isAlone) {

  /**
   * Founds a cluster if the store and the folders are all new. It changes nothing if they do not
   * fit.
   */
  static Seat take(
      BrokerSettings settings,
      Machine machine,
      @Nullable Supplier<MetadataStore> shared,
      Teardown teardown)
      throws IOException {
    Path home = settings.dataFolders().get(0);
    if (SharedHome.isOfSeveralBrokers(machine.disk(), home)) {
      throw new StartupException(
          "The data folder %s is that of several brokers. Nothing was changed. Add --brokers, or choose another folder with --data-dir."
              .formatted(home));
    }
    DataFolders folders = teardown.keep(new DataFolders(machine.disk(), settings.dataFolders()));
    folders.open(settings.nodeId());
    Ensemble ensemble = settings.ensemble();
    if (ensemble != null && folders.hasMetadata()) {
      throw new StartupException(
          "The data folder %s holds the metadata of a broker that ran alone. Nothing was changed. Add --move-metadata to a bin/odradek command with these settings, once, or remove %s."
              .formatted(folders.first().path(), ensemble.setting()));
    }
    MetadataStore store =
        teardown.keep(
            shared != null
                ? shared.get()
                : ensemble != null
                    ? ZooKeeperLogin.connect(settings, machine.clock())
                    : teardown
                        .keep(new LocalTree(machine.disk(), folders.metadataFolder()))
                        .newSession());
    var founding = Founding.of(settings, machine.disk());
    String clusterId = TreeRoot.clusterId(store);
    if (clusterId == null) {
      folders.anyUsed().ifPresent(used -> refuseEmptyStore(used, ensemble));
      clusterId = founding.found(store);
    }
    folders.requireCluster(clusterId);
    if (ensemble != null && settings.quorum() != null) {
      // Sessions expire only while there is a quorum, which may need this node's voter. They also
      // start again with each election. A node that exited at once might never get its id back.
      Registrar.awaitFreeId(
          store,
          settings.nodeId(),
          folders.first().directoryId(),
          machine.clock(),
          2L * ensemble.sessionTimeoutMs());
    }
    Registrar.requireFreeId(store, settings.nodeId(), folders.first().directoryId());
    founding.contribute(store, clusterId);
    return new Seat(folders, store, clusterId, shared == null && ensemble == null);
  }

  private static void refuseEmptyStore(DataFolder used, @Nullable Ensemble ensemble) {
    throw new StartupException(
        ensemble == null
            ? "The data folder %s has lost its metadata/journal, which lists its topics. Nothing was changed. Restore that file, add the folder that has it to log.dirs, or choose an empty folder. If it is a cluster's, set zookeeper.connect or controller.quorum.voters."
                .formatted(used.path())
            : "%s is empty, but the data folder %s holds data of cluster %s. Nothing was changed. Check %s and any chroot, or restore the data that was there. To start a new cluster, choose an empty folder."
                .formatted(ensemble, used.path(), used.clusterId(), ensemble.setting()));
  }
}
