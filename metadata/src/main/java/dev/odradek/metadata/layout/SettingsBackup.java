package dev.odradek.metadata.layout;

import static dev.odradek.metadata.store.ZNodeOp.ANY_VERSION;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A copy of the stored users, ACLs, quotas and configs, except those of topics, which a test
 * cluster's reset writes back.
 */
public record SettingsBackup(Map<String, String> dataByPath) {
  private static final List<String> TREES =
      List.of(
          ZNodePaths.BROKER_CONFIGS,
          ZNodePaths.LOGGER_CONFIGS,
          ZNodePaths.GROUP_CONFIGS,
          ZNodePaths.CLIENT_METRICS_CONFIGS,
          ClientEntityZNodes.USERS,
          ClientEntityZNodes.CLIENTS,
          ClientEntityZNodes.IPS,
          ClientEntityZNodes.BOOTSTRAP_USERS,
          AclZNodes.LITERAL,
          AclZNodes.EXTENDED);

  public static SettingsBackup read(MetadataStore store) {
    List<String> paths = new ArrayList<>(TREES);
    for (int i = 0; i < paths.size(); i++) {
      String parent = paths.get(i);
      store.children(parent).forEach(child -> paths.add(parent + "/" + child));
    }
    Map<String, String> data = new HashMap<>();
    ReadBatcher.readEach(store, paths).forEach((path, znode) -> data.put(path, znode.data()));
    return new SettingsBackup(data);
  }

  /**
   * Returns the operations that put the store back.
   *
   * @param keptBrokerConfigs the names of the brokers' configs that keep their current values
   */
  public List<ZNodeOp> restore(MetadataStore store, Set<String> keptBrokerConfigs) {
    NavigableMap<String, String> current = new TreeMap<>(read(store).dataByPath);
    SortedMap<String, String> wanted = new TreeMap<>(dataByPath);
    current.forEach(
        (path, data) -> {
          if (path.startsWith(ZNodePaths.BROKER_CONFIGS + "/")) {
            Map<String, String> kept = parse(data);
            kept.keySet().retainAll(keptBrokerConfigs);
            if (!kept.isEmpty()) {
              parse(wanted.getOrDefault(path, "")).forEach(kept::putIfAbsent);
              wanted.put(path, ConfigZNodes.serialize(kept));
            }
          }
        });
    // A path sorts after its parent's, so children are deleted first and created last.
    List<ZNodeOp> writes = new ArrayList<>();
    current.descendingKeySet().stream()
        .filter(path -> !wanted.containsKey(path))
        .forEach(path -> writes.add(new ZNodeOp.Delete(path, ANY_VERSION)));
    wanted.forEach(
        (path, data) -> {
          if (!current.containsKey(path)) {
            writes.add(new ZNodeOp.Create(path, data));
          } else if (!data.equals(current.get(path))) {
            writes.add(new ZNodeOp.Update(path, data, ANY_VERSION));
          }
        });
    return writes;
  }

  private static Map<String, String> parse(String data) {
    return new TreeMap<>(ConfigZNodes.parseLeniently(new ZNode(data, 0)));
  }
}
