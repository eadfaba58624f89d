package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.HTTP_ALLOWED_HOSTS;
import static dev.odradek.server.config.BrokerConfigKeys.HTTP_LISTENER;
import static dev.odradek.server.config.BrokerConfigKeys.HTTP_SECURITY_LISTENER_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.config.ConfigException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The config of the HTTP listener.
 *
 * @param takesNextFreePort true if the next free port is used when the given one is taken
 * @param listener the Kafka listener whose TLS and authentication HTTP uses
 * @param hosts the names, in lower case, that a Host header may have
 */
public record HttpConfig(
    Endpoint address, boolean takesNextFreePort, String listener, Set<String> hosts) {
  /** Returns null if HTTP is off. */
  static @Nullable HttpConfig from(BrokerConfig config) {
    String text = config.find(HTTP_LISTENER);
    if (text == null || !config.isBroker()) {
      return null;
    }
    Endpoint address;
    try {
      address = Endpoint.parse("HTTP://" + text.replaceAll("\\+$", ""));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(
          "Invalid value %s for http.listener: it must be host:port, as in localhost:8092, or :port for every interface."
              .formatted(quote(text)));
    }
    Set<String> hosts = new HashSet<>(config.get(HTTP_ALLOWED_HOSTS));
    for (String host : hosts) {
      if (!host.matches("[\\w.-]+")) {
        throw new ConfigException(
            "Invalid value %s in http.allowed.hosts: it must be a host's name, with no port and no wildcard."
                .formatted(quote(host)));
      }
    }
    hosts.addAll(List.of("localhost", address.host()));
    config
        .listeners()
        .forEach(each -> hosts.add(requireNonNullElse(each.advertised(), each.bound()).host()));
    return new HttpConfig(
        address,
        text.endsWith("+"),
        securityListenerOf(config),
        hosts.stream().map(host -> host.toLowerCase(Locale.ROOT)).collect(toUnmodifiableSet()));
  }

  private static String securityListenerOf(BrokerConfig config) {
    String named = config.find(HTTP_SECURITY_LISTENER_NAME);
    return config.listeners().stream()
        .filter(each -> named == null || each.bound().listener().equalsIgnoreCase(named))
        .min(
            comparing((ListenerConfig each) -> !authenticatesClients(each, config))
                .thenComparing(each -> !each.protocol().hasTls())
                .thenComparing(
                    each -> each.bound().listener().equals(config.interBrokerListener())))
        .map(each -> each.bound().listener())
        .orElseThrow(
            () ->
                new ConfigException(
                    "http.security.listener.name is %s, but listeners has no such listener. Name one that it has."
                        .formatted(quote(named))));
  }

  private static boolean authenticatesClients(ListenerConfig listener, BrokerConfig config) {
    return listener.protocol().hasSasl()
        || (listener.protocol().hasTls()
            && config
                .forListener(listener.bound().listener())
                .get(SSL_CLIENT_AUTH)
                .equals("required"));
  }

  /**
   * Returns the value of http.listener for a broker whose ports lie {@code steps} above this one's.
   */
  public String shiftedBy(int steps) {
    return address.withPort(address.port() == 0 ? 0 : address.port() + steps).address()
        + (takesNextFreePort ? "+" : "");
  }
}
