package dev.odradek.metadata.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a broker's settings were given, by name.
 *
 * @param own set for this broker while the cluster ran
 * @param clusterWide set for all brokers while the cluster ran
 * @param atStart given at start
 */
public record BrokerConfigLayers(
    Map<String, String> own, Map<String, String> clusterWide, Map<String, String> atStart) {
  public static BrokerConfigLayers atStart(Map<String, String> values) {
    return new BrokerConfigLayers(Map.of(), Map.of(), values);
  }

  /** The value with the highest precedence, if any was given. */
  public @Nullable String given(String name) {
    return own.getOrDefault(name, clusterWide.getOrDefault(name, atStart.get(name)));
  }

  /** Returns the value with the highest precedence for each name that has one. */
  public Map<String, String> inForce() {
    Map<String, String> inForce = new HashMap<>(atStart);
    inForce.putAll(clusterWide);
    inForce.putAll(own);
    return inForce;
  }

  /** The values that a setting has, its default too, highest precedence first. */
  public List<ConfigOrigin> origins(ConfigKey<?> key) {
    String name = key.name();
    return Stream.of(
            new ConfigOrigin(name, own.get(name), ConfigOrigin.Source.DYNAMIC_BROKER),
            new ConfigOrigin(name, clusterWide.get(name), ConfigOrigin.Source.DYNAMIC_DEFAULT),
            new ConfigOrigin(name, atStart.get(name), ConfigOrigin.Source.STATIC_BROKER),
            new ConfigOrigin(name, key.defaultText(), ConfigOrigin.Source.DEFAULT))
        .filter(origin -> origin.text() != null)
        .toList();
  }
}
