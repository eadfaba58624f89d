package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.ReadBatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON of a set of settings. */
public final class SettingsNodes {
  private SettingsNodes() {}

  /** A malformed node sets nothing. */
  public static Map<String, String> parseLeniently(@Nullable Node node) {
    try {
      return parse(node);
    } catch (IllegalArgumentException e) {
      return Map.of();
    }
  }

  static Map<String, String> parse(@Nullable Node node) {
    Map<String, String> settings = new HashMap<>();
    if (node != null) {
      Json.parse(node.data())
          .get("config")
          .fields()
          .forEach((key, value) -> settings.put(key, value.text()));
    }
    return Map.copyOf(settings);
  }

  public static String print(Map<String, String> settings) {
    return Json.print(Map.of("version", 1, "config", settings));
  }

  static Map<SettingsOwner, Map<String, String>> readBesidesTopics(MetadataStore store) {
    List<SettingsOwner> owners =
        Stream.of(SettingsOwner.Kind.BROKER, SettingsOwner.Kind.LOGGERS, SettingsOwner.Kind.GROUP)
            .flatMap(kind -> NodePaths.ownersAmong(kind, store.children(NodePaths.settings(kind))))
            .toList();
    Map<String, Node> nodes =
        ReadBatcher.readEach(store, owners.stream().map(NodePaths::settings).toList());
    Map<SettingsOwner, Map<String, String>> all = new HashMap<>();
    owners.forEach(owner -> all.put(owner, parseLeniently(nodes.get(NodePaths.settings(owner)))));
    return Map.copyOf(all);
  }
}
