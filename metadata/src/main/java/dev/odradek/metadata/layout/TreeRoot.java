package dev.odradek.metadata.layout;

import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes that make a store a cluster's: its id, its format and its folders. */
public final class TreeRoot {
  private static final int FORMAT = 1;

  private TreeRoot() {}

  /** The cluster's id, or null if the store is empty. */
  public static @Nullable String clusterId(MetadataStore store) {
    Map<String, Node> nodes = store.read(List.of(NodePaths.FORMAT, NodePaths.CLUSTER_ID));
    Node format = nodes.get(NodePaths.FORMAT);
    if (format != null && Integer.parseInt(format.data()) > FORMAT) {
      throw new StartupException(
          "The metadata was written by a later release of Odradek. Nothing was changed. Start that release on it.");
    }
    Node id = nodes.get(NodePaths.CLUSTER_ID);
    return id == null ? null : Json.parse(id.data()).get("id").text();
  }

  /** Founds a cluster, unless another broker just has, and returns its id. */
  public static String found(MetadataStore store) {
    List<Write> writes = new ArrayList<>();
    NodePaths.FOLDERS.forEach(folder -> writes.add(new Write.Create(folder, "")));
    writes.add(new Write.Create(NodePaths.FORMAT, String.valueOf(FORMAT)));
    writes.add(new Write.Create(NodePaths.CONTROLLER_EPOCH, "0"));
    writes.add(
        new Write.Create(
            NodePaths.CLUSTER_ID,
            Json.print(Map.of("version", "1", "id", Uuid.random().toString()))));
    store.write(writes);
    return requireNonNull(clusterId(store));
  }
}
