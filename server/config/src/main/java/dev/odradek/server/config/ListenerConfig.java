package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_PORT;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_LISTENER_NAMES;
import static dev.odradek.server.config.BrokerConfigKeys.HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENER_SECURITY_PROTOCOL_MAP;
import static dev.odradek.server.config.BrokerConfigKeys.PORT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One listener for clients: the address that it binds, the one that it advertises if that differs,
 * and its security protocol.
 */
public record ListenerConfig(
    Endpoint bound, @Nullable Endpoint advertised, SecurityProtocol protocol) {
  private static final String PLAINTEXT = "PLAINTEXT";

  /**
   * Returns the listeners and advertised.listeners that are implied by port, host.name,
   * advertised.port and advertised.host.name, which Kafka had before it had listeners.
   */
  static Map<String, String> impliedByLegacyKeys(Config config) {
    String advertisedHost = config.find(ADVERTISED_HOST_NAME);
    boolean isAdvertised = advertisedHost != null || config.isSet(ADVERTISED_PORT);
    Map<String, String> implied = new HashMap<>();
    Endpoint bound;
    if (config.isSet(LISTENERS)
        || !(isAdvertised || config.isSet(PORT) || config.isSet(HOST_NAME))) {
      bound = parseByName(config, LISTENERS).get(PLAINTEXT);
    } else {
      // A broker that advertises a host has to be reachable from other machines, so it binds every
      // interface.
      String host =
          advertisedHost != null && !config.isSet(HOST_NAME)
              ? ""
              : requireNonNull(config.find(HOST_NAME));
      bound = new Endpoint(PLAINTEXT, host, config.get(PORT));
      implied.put(LISTENERS.name(), checked(bound, HOST_NAME));
    }
    if (isAdvertised && bound != null) {
      var advertised =
          new Endpoint(
              PLAINTEXT,
              requireNonNullElse(advertisedHost, bound.isWildcard() ? "" : bound.host()),
              config.isSet(ADVERTISED_PORT) ? config.get(ADVERTISED_PORT) : bound.port());
      if (!config.isSet(ADVERTISED_LISTENERS)) {
        implied.put(ADVERTISED_LISTENERS.name(), checked(advertised, ADVERTISED_HOST_NAME));
      }
    }
    return implied;
  }

  private static String checked(Endpoint endpoint, ConfigKey<String> source) {
    try {
      if (source.equals(HOST_NAME) || endpoint.host().isEmpty() || !endpoint.isWildcard()) {
        return Endpoint.parse(endpoint.toString()).toString();
      }
    } catch (IllegalArgumentException e) {
      // The message below names the key that the host came from.
    }
    throw new ConfigException(
        "Invalid value %s for %s: it must be the name or the address of one host."
            .formatted(quote(endpoint.host()), source.name()));
  }

  static List<ListenerConfig> allFrom(BrokerConfig config) {
    Map<String, Endpoint> bound = endpoints(config, LISTENERS);
    Map<String, Endpoint> advertised = endpoints(config, ADVERTISED_LISTENERS);
    if (bound.isEmpty()) {
      throw new ConfigException(
          "listeners has no listener for clients. Add one, such as PLAINTEXT://localhost:9092.");
    }
    for (Endpoint each : advertised.values()) {
      if (!bound.containsKey(each.listener())) {
        throw new ConfigException(
            "advertised.listeners names %s, but listeners has only %s. Use the same names in both."
                .formatted(each.listener(), String.join(", ", bound.keySet())));
      }
      if (each.isWildcard() && !each.host().isEmpty()) {
        throw new ConfigException(
            "advertised.listeners has %s, which no client can connect to. Name a host that clients can reach."
                .formatted(each));
      }
    }

    return bound.values().stream()
        .map(
            each ->
                new ListenerConfig(
                    each, advertised.get(each.listener()), protocolOf(each.listener(), config)))
        .toList();
  }

  static Map<String, Endpoint> parseByName(Config config, ConfigKey<List<String>> configKey) {
    Map<String, Endpoint> byName = new LinkedHashMap<>();
    for (String text : config.get(configKey)) {
      Endpoint endpoint;
      try {
        endpoint = Endpoint.parse(text);
      } catch (IllegalArgumentException e) {
        throw new ConfigException(
            "Invalid value %s in %s: %s.".formatted(quote(text), configKey.name(), e.getMessage()));
      }
      if (byName.put(endpoint.listener(), endpoint) != null) {
        throw new ConfigException(
            "%s names %s twice. Give each listener its own name."
                .formatted(configKey.name(), endpoint.listener()));
      }
    }
    return byName;
  }

  /** Returns the endpoints by listener name, without the controller listeners. */
  private static Map<String, Endpoint> endpoints(
      BrokerConfig config, ConfigKey<List<String>> configKey) {
    Map<String, Endpoint> byName = parseByName(config, configKey);
    config
        .get(CONTROLLER_LISTENER_NAMES)
        .forEach(name -> byName.remove(name.toUpperCase(Locale.ROOT)));
    return byName;
  }

  /** Returns listener.security.protocol.map, by listener name. */
  static Map<String, String> protocolMap(BrokerConfig config) {
    Map<String, String> protocols = new HashMap<>();
    for (String entry : config.get(LISTENER_SECURITY_PROTOCOL_MAP)) {
      String[] parts = entry.toUpperCase(Locale.ROOT).split("\\s*:\\s*", -1);
      if (parts.length != 2) {
        throw new ConfigException(
            "Invalid value %s in listener.security.protocol.map: it must be NAME:PROTOCOL."
                .formatted(quote(entry)));
      }
      protocols.put(parts[0], parts[1]);
    }
    return protocols;
  }

  static SecurityProtocol protocolOf(String name, BrokerConfig config) {
    try {
      return SecurityProtocol.valueOf(protocolMap(config).getOrDefault(name, name));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(
          "The listener %1$s has no known protocol. Put %1$s:PLAINTEXT, or SSL, SASL_PLAINTEXT or SASL_SSL, in listener.security.protocol.map."
              .formatted(name));
    }
  }

  /**
   * Returns true if the config does not say which of the machine's addresses clients should use.
   */
  public boolean hasNoHost() {
    return requireNonNullElse(advertised, bound).isWildcard();
  }

  /** Returns the endpoint that the broker registers, given the port that the listener has bound. */
  public Endpoint published(int boundPort) {
    Endpoint advertised = requireNonNullElse(this.advertised, bound);
    return new Endpoint(
        advertised.listener(),
        hasNoHost() ? hostName() : advertised.host(),
        advertised.port() == 0 ? boundPort : advertised.port());
  }

  public static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      // This name is only a placeholder, as clients are given the address that they connected to.
      return "localhost";
    }
  }
}
