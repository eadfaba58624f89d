package dev.odradek.metadata.layout;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.platform.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The nodes that make a store a cluster's: its id, its format and its folders. */
public final class TreeRoot {
  private static final int FORMAT = 1;

  private TreeRoot() {}

  /** The cluster's id, or null if the store is empty. */
  public static @Nullable String clusterId(MetadataStore store) {
    Map<String, Node> nodes =
        store.read(List.of(NodePaths.FORMAT, NodePaths.CLUSTER_ID, NodePaths.IMPORT));
    if (nodes.containsKey(NodePaths.IMPORT)) {
      throw new StartupException(
          "A move of metadata into this ZooKeeper is unfinished. Nothing was changed. Run bin/odradek --move-metadata again.");
    }
    if (nodes.isEmpty()) {
      return null;
    }
    Node format = nodes.get(NodePaths.FORMAT);
    if (format == null) {
      throw new StartupException(
          "This ZooKeeper holds a cluster of Apache Kafka's, which Odradek cannot join. Nothing was changed. End zookeeper.connect with a chroot of its own, such as /odradek.");
    }
    if (!format.data().equals(String.valueOf(FORMAT))) {
      throw new StartupException(
          "The metadata was written by a later release of Odradek. Nothing was changed. Start that release on it.");
    }
    String id = clusterIdIn(nodes);
    if (id == null) {
      throw new StartupException(
          "The node /cluster/id is missing or malformed. Nothing was changed. Restore it with the cluster.id in a data folder's meta.properties.");
    }
    return id;
  }

  static @Nullable String clusterIdIn(Map<String, Node> nodes) {
    Node node = nodes.get(NodePaths.CLUSTER_ID);
    try {
      return node == null ? null : Json.parse(node.data()).get("id").text();
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** Founds a cluster, unless another broker just has, and returns its id. */
  public static String found(MetadataStore store, String wishedId) {
    String id = null;
    while (id == null) {
      Map<String, Node> present = store.read(NodePaths.FOLDERS);
      List<Write> writes = new ArrayList<>();
      NodePaths.FOLDERS.stream()
          .filter(path -> !present.containsKey(path))
          .forEach(
              path ->
                  writes.add(
                      new Write.Create(path, path.equals(NodePaths.CONTROLLER_EPOCH) ? "0" : "")));
      writes.add(new Write.Create(NodePaths.FORMAT, String.valueOf(FORMAT)));
      writes.add(
          new Write.Create(
              NodePaths.CLUSTER_ID, Json.print(Map.of("version", "1", "id", wishedId))));
      store.write(writes);
      id = clusterId(store);
    }
    return id;
  }

  /**
   * Copies a cluster that is stopped into a store that holds no other. Until the last write, the
   * target is marked so that no broker uses it, and a copy that was cut short can be made again.
   */
  public static void copy(String clusterId, SortedMap<String, Node> nodes, MetadataStore target) {
    Node mark = target.read(NodePaths.IMPORT);
    String resident = mark != null ? mark.data() : clusterId(target);
    if (resident != null && !resident.equals(clusterId)) {
      throw new StartupException(
          "This ZooKeeper holds another cluster, %s. Nothing was changed. End zookeeper.connect with a chroot that is not in use."
              .formatted(quote(resident)));
    }
    if (resident != null && mark == null) {
      throw new StartupException(
          "This ZooKeeper already holds this cluster. Nothing was changed. If the broker has not run alone since it was moved there, delete its metadata folder; if it has, use a new chroot.");
    }
    boolean isMarked =
        mark != null || target.write(List.of(new Write.Create(NodePaths.IMPORT, clusterId)));
    Map<String, Node> present = ReadBatcher.readEach(target, List.copyOf(nodes.keySet()));
    var writes = new WriteBatcher(target, new Write.Check(NodePaths.IMPORT, 0));
    if (isMarked) {
      nodes.forEach(
          (path, node) ->
              writes.add(List.of(Write.replacing(path, present.get(path), node.data()))));
    }
    if (!isMarked
        || !writes.flush()
        || !target.write(List.of(new Write.Delete(NodePaths.IMPORT, 0)))) {
      throw new StartupException(
          "Something else is writing to this ZooKeeper. Stop it, and run the command again.");
    }
  }
}
