package dev.odradek.metadata;

import dev.odradek.metadata.cluster.ClusterSnapshot;

/** Reacts to each new snapshot of the cluster, on the metadata thread. */
public interface ClusterListener {
  /**
   * Applies the snapshot. If this throws {@link MetadataStoreException}, it is called again a
   * second later.
   */
  void onChange(ClusterSnapshot snapshot);
}
