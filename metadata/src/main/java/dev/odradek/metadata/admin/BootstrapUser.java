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
 * What the store recalls of a user that settings, or the formatting of a folder, gave.
 *
 * @param credentials as they were first stored, by mechanism
 * @param brokers the ids of those whose settings give the user. A node need not name any.
 * @param isFromFormat whether only {@code --add-scram} gave it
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

  /** Leaves the credentials that an operator has stored since. Returns true if it removed any. */
  boolean removeFrom(Map<String, String> config) {
    return config.entrySet().removeAll(credentials.entrySet());
  }
}
