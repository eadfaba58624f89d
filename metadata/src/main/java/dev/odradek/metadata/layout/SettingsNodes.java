package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** Those of every broker and its loggers. */
  static Map<SettingsOwner, Map<String, String>> readOfBrokers(MetadataStore store) {
    Map<SettingsOwner, Map<String, String>> all = new HashMap<>();
    for (SettingsOwner.Kind kind : List.of(SettingsOwner.Kind.BROKER, SettingsOwner.Kind.LOGGERS)) {
      for (String name : store.children(NodePaths.settings(kind))) {
        var owner = new SettingsOwner(kind, name);
        all.put(owner, parseLeniently(store.read(NodePaths.settings(owner))));
      }
    }
    return Map.copyOf(all);
  }
}
