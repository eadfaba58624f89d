package dev.odradek.server.console.query;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;

/** Reads the cluster's metadata for an HTTP request. */
public record MetadataReader(Cluster cluster) {
  /**
   * Catches up with the metadata store, and returns the snapshot. A client therefore sees a change
   * that it has just made through another broker.
   */
  public ClusterSnapshot latest() {
    Awaits.await(cluster.catchUp().thenApply(done -> true));
    return cluster.snapshot();
  }
}
