package dev.odradek.server.config;

import static dev.odradek.server.config.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.config.BrokerConfigKeys.NODE_ID;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.Map;

/**
 * The config that a broker is started with, as text.
 *
 * @param given every name and value as written, with the names in lower case
 * @param texts the declared keys' values in their one spelling, with those that older names imply
 */
record StaticBrokerConfig(Map<String, String> given, Map<String, String> texts) {
  /** Throws {@link StartupException} for a bad value, or for one that it is not safe to ignore. */
  static StaticBrokerConfig check(Map<String, String> asWritten) {
    Map<String, String> given = new HashMap<>();
    asWritten.forEach((name, text) -> given.put(ConfigFile.normalizeName(name), text));
    UnsupportedConfigs.reject(given);
    try {
      Map<String, String> texts = new HashMap<>();
      given.forEach(
          (name, text) -> {
            ConfigKey<?> key = BrokerConfig.keyOf(name);
            // A template says that there is no value by a line such as "broker.rack=".
            if (key != null && !(text.isBlank() && key.defaultText() == null)) {
              texts.put(name, key.normalize(text));
            }
          });
      var config = new Config(texts, BrokerConfig::requireKeyOf);
      setBothNodeIds(config, texts);
      ListenerConfig.impliedByLegacyKeys(config).forEach(texts::putIfAbsent);
      return new StaticBrokerConfig(given, texts);
    } catch (ConfigException e) {
      throw new StartupException(requireNonNull(e.getMessage()), e);
    }
  }

  private static void setBothNodeIds(Config config, Map<String, String> texts) {
    int brokerId = config.get(BROKER_ID);
    int nodeId = brokerId < 0 || config.isSet(NODE_ID) ? config.get(NODE_ID) : brokerId;
    if (brokerId >= 0) {
      if (nodeId != brokerId) {
        throw new ConfigException(
            "node.id is %d, but broker.id, its older name, is %d. Remove one of them."
                .formatted(nodeId, brokerId));
      }
      texts.put(NODE_ID.name(), String.valueOf(nodeId));
    }
    texts.put(BROKER_ID.name(), String.valueOf(nodeId));
  }
}
