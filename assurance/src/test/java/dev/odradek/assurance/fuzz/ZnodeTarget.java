package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.layout.BrokerZNodeState;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Fuzzes the parsing of znodes. The input is a path and, on the next line, its data. A broker must
 * still be able to read the rest of the tree.
 */
final class ZnodeTarget implements FuzzTarget {
  private final NavigableMap<String, ZNode> stored;

  ZnodeTarget(Path dir) throws IOException {
    try (var tree =
        new LocalMetadataTree(
            new LocalDisk(), FuzzTarget.unpackReleasedData(dir).dir().resolve("first/metadata"))) {
      stored = new TreeMap<>(tree.export());
    }
    stored.put(
        ZNodePaths.CONTROLLER, new ZNode("{\"version\":2,\"brokerid\":1,\"timestamp\":\"1\"}", 0));
    stored.put(
        ZNodePaths.broker(1),
        new ZNode(
            "{\"version\":5,\"endpoints\":[\"PLAINTEXT://localhost:9092\"],\"listener_security_protocol_map\":{\"PLAINTEXT\":\"PLAINTEXT\"},\"rack\":\"a\"}",
            0));
  }

  @Override
  public List<byte[]> seeds() {
    return stored.entrySet().stream()
        .map(node -> (node.getKey() + "\n" + node.getValue().data()).getBytes(UTF_8))
        .toList();
  }

  @Override
  public void run(byte[] input) {
    String[] parts = new String(input, UTF_8).split("\n", 2);
    if (parts.length == 2) {
      var nodes = new TreeMap<>(stored);
      nodes.put(parts[0], new ZNode(parts[1], 0));
      try {
        readAll(new ReadOnlyStore(nodes));
      } catch (StartupException rejected) {
        assertThat(parts[0])
            .as(rejected.getMessage())
            .isIn(ZNodePaths.FORMAT, ZNodePaths.CLUSTER_ID, "/odradek_import");
      }
    }
  }

  static void readAll(MetadataStore store) {
    String clusterId = ClusterZNodes.clusterId(store);
    if (clusterId == null) {
      return; // A broker would create a new cluster here.
    }
    ClusterSnapshot snapshot = new SnapshotReader(store).readAll(ClusterSnapshot.empty(clusterId));
    snapshot
        .topics()
        .values()
        .forEach(
            topic ->
                assertThat(topic.partitions())
                    .isNotEmpty()
                    .allMatch(partition -> !partition.replicas().isEmpty()));
    BrokerZNodeState.read(store, 1).fence("next");
  }

  private record ReadOnlyStore(NavigableMap<String, ZNode> nodes) implements MetadataStore {
    @Override
    public Map<String, ZNode> read(List<String> paths) {
      return paths.stream()
          .distinct()
          .filter(nodes::containsKey)
          .collect(toMap(path -> path, nodes::get));
    }

    @Override
    public List<String> children(String path) {
      return nodes.subMap(path + "/", path + "0").keySet().stream()
          .map(each -> each.substring(path.length() + 1))
          .filter(name -> !name.isEmpty() && !name.contains("/"))
          .toList();
    }

    @Override
    public boolean write(List<ZNodeOp> writes) {
      throw new UnsupportedOperationException("Reading writes nothing");
    }

    @Override
    public void watch(java.util.function.Consumer<String> listener) {}

    @Override
    public void sync() {}

    @Override
    public long sessionId() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
