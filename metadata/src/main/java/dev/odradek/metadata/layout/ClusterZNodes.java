package dev.odradek.metadata.layout;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Creates, checks and copies the znodes that make a store hold a cluster: its id, its format
 * version and the parent znodes.
 */
public final class ClusterZNodes {
  private static final int FORMAT = 1;

  private ClusterZNodes() {}

  /** Returns the cluster's id, or null if the store is empty. */
  public static @Nullable String clusterId(MetadataStore store) {
    Map<String, ZNode> znodes =
        store.read(List.of(ZNodePaths.FORMAT, ZNodePaths.CLUSTER_ID, ZNodePaths.IMPORT));
    if (znodes.containsKey(ZNodePaths.IMPORT)) {
      throw new StartupException(
          "A move of metadata into this ZooKeeper is unfinished. Nothing was changed. Run bin/odradek --move-metadata again.");
    }
    if (znodes.isEmpty()) {
      return null;
    }
    ZNode format = znodes.get(ZNodePaths.FORMAT);
    if (format == null) {
      throw new StartupException(
          "This ZooKeeper holds a cluster of Apache Kafka's, which Odradek cannot join. Nothing was changed. End zookeeper.connect with a chroot of its own, such as /odradek.");
    }
    if (!format.data().equals(String.valueOf(FORMAT))) {
      throw new StartupException(
          "The metadata was written by a later release of Odradek. Nothing was changed. Start that release on it.");
    }
    String id = clusterIdIn(znodes);
    if (id == null) {
      throw new StartupException(
          "The node /cluster/id is missing or malformed. Nothing was changed. Restore it with the cluster.id in a log directory's meta.properties.");
    }
    return id;
  }

  static @Nullable String clusterIdIn(Map<String, ZNode> znodes) {
    ZNode znode = znodes.get(ZNodePaths.CLUSTER_ID);
    try {
      return znode == null ? null : JsonValue.parse(znode.data()).get("id").text();
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /**
   * Creates a cluster, unless another broker has just done so, and returns the id that is stored.
   */
  public static String createCluster(MetadataStore store, String proposedId) {
    String id = null;
    while (id == null) {
      Map<String, ZNode> present = store.read(ZNodePaths.INITIAL_PATHS);
      List<ZNodeOp> writes = new ArrayList<>();
      ZNodePaths.INITIAL_PATHS.stream()
          .filter(path -> !present.containsKey(path))
          .forEach(
              path ->
                  writes.add(
                      new ZNodeOp.Create(
                          path, path.equals(ZNodePaths.CONTROLLER_EPOCH) ? "0" : "")));
      writes.add(new ZNodeOp.Create(ZNodePaths.FORMAT, String.valueOf(FORMAT)));
      writes.add(
          new ZNodeOp.Create(
              ZNodePaths.CLUSTER_ID,
              JsonValue.serialize(Map.of("version", "1", "id", proposedId))));
      store.write(writes);
      id = clusterId(store);
    }
    return id;
  }

  /**
   * Copies a stopped cluster into a store that holds no other. Until the last write, a znode marks
   * the target so that no broker uses it and an interrupted copy can be run again.
   */
  public static void copy(String clusterId, SortedMap<String, ZNode> znodes, MetadataStore target) {
    ZNode mark = target.read(ZNodePaths.IMPORT);
    String existingId = mark != null ? mark.data() : clusterId(target);
    if (existingId != null && !existingId.equals(clusterId)) {
      throw new StartupException(
          "This ZooKeeper holds another cluster, %s. Nothing was changed. End zookeeper.connect with a chroot that is not in use."
              .formatted(quote(existingId)));
    }
    if (existingId != null && mark == null) {
      throw new StartupException(
          "This ZooKeeper already holds this cluster. Nothing was changed. If the broker has not run alone since it was moved there, delete its metadata directory; if it has, use a new chroot.");
    }
    boolean isMarked =
        mark != null || target.write(List.of(new ZNodeOp.Create(ZNodePaths.IMPORT, clusterId)));
    Map<String, ZNode> present = ReadBatcher.readEach(target, List.copyOf(znodes.keySet()));
    var writes = new WriteBatcher(target, new ZNodeOp.Check(ZNodePaths.IMPORT, 0));
    if (isMarked) {
      znodes.forEach(
          (path, znode) ->
              writes.add(List.of(ZNodeOp.replacing(path, present.get(path), znode.data()))));
    }
    if (!isMarked
        || !writes.flush()
        || !target.write(List.of(new ZNodeOp.Delete(ZNodePaths.IMPORT, 0)))) {
      throw new StartupException(
          "Something else is writing to this ZooKeeper. Stop it, and run the command again.");
    }
  }
}
