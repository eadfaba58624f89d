package dev.odradek.metadata.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text that a broker's config keys were given, by name, in each of the three places where it
 * can be set.
 *
 * @param own set for this broker while the cluster ran
 * @param clusterWide set for all brokers while the cluster ran
 * @param atStart given in the file or on the command line
 */
public record BrokerConfigLayers(
    Map<String, String> own, Map<String, String> clusterWide, Map<String, String> atStart) {
  public static BrokerConfigLayers atStart(Map<String, String> values) {
    return new BrokerConfigLayers(Map.of(), Map.of(), values);
  }

  /** Returns the text with the highest precedence, or null if none was given. */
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

  /** Returns every value that the key has, its default included, highest precedence first. */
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
