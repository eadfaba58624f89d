package dev.odradek.metadata;

import dev.odradek.metadata.cluster.ClusterSnapshot;

/** Reacts to changes of the cluster, on the metadata thread. */
public interface ClusterListener {
  /** If it throws {@link MetadataStoreException}, it is called again a little later. */
  void onChange(ClusterSnapshot snapshot);
}
