package dev.odradek.metadata.settings;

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
 * @param fixed given at start
 */
public record BrokerValues(
    Map<String, String> own, Map<String, String> clusterWide, Map<String, String> fixed) {
  public static BrokerValues fixed(Map<String, String> values) {
    return new BrokerValues(Map.of(), Map.of(), values);
  }

  /** The value with the highest precedence, if any was given. */
  public @Nullable String given(String name) {
    return own.getOrDefault(name, clusterWide.getOrDefault(name, fixed.get(name)));
  }

  /** Returns the value with the highest precedence for each name that has one. */
  public Map<String, String> inForce() {
    Map<String, String> inForce = new HashMap<>(fixed);
    inForce.putAll(clusterWide);
    inForce.putAll(own);
    return inForce;
  }

  /** The values that a setting has, its default too, highest precedence first. */
  public List<Origin> origins(ConfigKey<?> setting) {
    String name = setting.name();
    return Stream.of(
            new Origin(name, own.get(name), Origin.Source.DYNAMIC_BROKER),
            new Origin(name, clusterWide.get(name), Origin.Source.DYNAMIC_DEFAULT),
            new Origin(name, fixed.get(name), Origin.Source.STATIC_BROKER),
            new Origin(name, setting.defaultText(), Origin.Source.DEFAULT))
        .filter(origin -> origin.text() != null)
        .toList();
  }
}
