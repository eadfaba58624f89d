package dev.odradek.metadata.admin;

import static java.util.stream.Collectors.toCollection;

import dev.odradek.metadata.layout.ClientEntityZNodes;
import dev.odradek.metadata.layout.ConfigZNodes;
import dev.odradek.metadata.store.MetadataStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The stored origin of a user that came from {@code sasl.scram.users} or from formatting a log
 * directory.
 *
 * @param credentials the credentials as they were first stored, by mechanism name
 * @param brokers the ids of the brokers that configure the user; a znode need not name any
 * @param isFromFormat whether the user came only from {@code --add-scram}
 */
record BootstrapUser(Map<String, String> credentials, Set<Integer> brokers, boolean isFromFormat) {
  private static final String BROKER_PREFIX = "broker.";
  static final String FORMATTED_KEY = "formatted";

  static BootstrapUser read(MetadataStore store, String name) {
    return of(ConfigZNodes.parseLeniently(store.read(ClientEntityZNodes.bootstrapUser(name))));
  }

  static BootstrapUser of(Map<String, String> entries) {
    Map<String, String> credentials = new HashMap<>(entries);
    credentials.keySet().removeIf(key -> !key.startsWith("SCRAM-"));
    Set<Integer> brokers =
        entries.keySet().stream()
            .filter(key -> key.matches(BROKER_PREFIX + "\\d{1,10}"))
            .map(key -> Integer.valueOf(key.substring(BROKER_PREFIX.length())))
            .collect(toCollection(TreeSet::new));
    return new BootstrapUser(
        credentials, brokers, brokers.isEmpty() && entries.containsKey(FORMATTED_KEY));
  }

  static String keyOf(int broker) {
    return BROKER_PREFIX + broker;
  }

  /**
   * Removes the original credentials from a user's config, and keeps any that an operator has
   * stored since. Returns true if it removed any.
   */
  boolean removeFrom(Map<String, String> config) {
    return config.entrySet().removeAll(credentials.entrySet());
  }
}
