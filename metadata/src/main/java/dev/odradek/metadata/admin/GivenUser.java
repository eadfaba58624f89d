package dev.odradek.metadata.admin;

import static java.util.stream.Collectors.toCollection;

import dev.odradek.metadata.layout.ClientNodes;
import dev.odradek.metadata.layout.SettingsNodes;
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
 * @param isFormatted whether only {@code --add-scram} gave it
 */
record GivenUser(Map<String, String> credentials, Set<Integer> brokers, boolean isFormatted) {
  private static final String BROKER_PREFIX = "broker.";
  static final String FORMATTED_KEY = "formatted";

  static GivenUser read(MetadataStore store, String name) {
    return of(SettingsNodes.parseLeniently(store.read(ClientNodes.givenUser(name))));
  }

  static GivenUser of(Map<String, String> node) {
    Map<String, String> credentials = new HashMap<>(node);
    credentials.keySet().removeIf(key -> !key.startsWith("SCRAM-"));
    Set<Integer> brokers =
        node.keySet().stream()
            .filter(key -> key.matches(BROKER_PREFIX + "\\d{1,10}"))
            .map(key -> Integer.valueOf(key.substring(BROKER_PREFIX.length())))
            .collect(toCollection(TreeSet::new));
    return new GivenUser(
        credentials, brokers, brokers.isEmpty() && node.containsKey(FORMATTED_KEY));
  }

  static String keyOf(int broker) {
    return BROKER_PREFIX + broker;
  }

  /** Leaves the credentials that an operator has stored since. Returns true if it removed any. */
  boolean removeFrom(Map<String, String> settings) {
    return settings.entrySet().removeAll(credentials.entrySet());
  }
}
