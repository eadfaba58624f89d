package dev.odradek.server;

import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.log.store.Charter;
import dev.odradek.metadata.admin.GivenUsers;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.Uuid;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node brings to a cluster that may be new: an id for it, and the users that its folders
 * were formatted with.
 */
record Founding(@Nullable String wishedId, List<Charter> charters) {
  private static final Logger LOG = LoggerFactory.getLogger(Founding.class);

  static Founding of(BrokerSettings settings, Disk disk) {
    List<Charter> charters =
        settings.allFolders().stream()
            .flatMap(folder -> Charter.in(disk, folder).stream())
            .toList();
    String id = settings.find(BrokerConfigKeys.CLUSTER_ID);
    return new Founding(
        id != null
            ? id
            : charters.stream()
                .map(Charter::clusterId)
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse(null),
        charters);
  }

  /** Founds a cluster in an empty store, unless another node just has, and gives its id. */
  String found(MetadataStore store) {
    return TreeRoot.found(store, requireNonNullElseGet(wishedId, () -> Uuid.random().toString()));
  }

  void contribute(MetadataStore store, String clusterId) {
    if (wishedId != null && !wishedId.equals(clusterId)) {
      LOG.warn(
          "The cluster id {} has no effect, as this cluster was founded as {}.",
          wishedId,
          clusterId);
    }
    for (Charter charter : charters) {
      charter
          .credentials()
          .forEach(
              (name, credential) -> {
                int dot = name.indexOf('.');
                new GivenUsers(store)
                    .storeOnce(name.substring(dot + 1), name.substring(0, dot), credential);
              });
    }
  }
}
