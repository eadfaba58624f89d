package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.INTER_BROKER_LISTENER_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENER_SECURITY_PROTOCOL_MAP;
import static dev.odradek.server.config.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_MECHANISM_INTER_BROKER_PROTOCOL;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_SCRAM_USERS;
import static dev.odradek.server.config.SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_TYPE;
import static dev.odradek.server.config.SecurityConfigKeys.SUPER_USERS;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.store.LockedLogDir;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.config.SecurityProtocol;
import dev.odradek.server.security.tls.DevCertificateAuthority;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/**
 * Turns the flags {@code --tls} and {@code --user} into configs for the brokers of one process and
 * for their clients.
 *
 * @param users each as {@code name:password}. The client config authenticates as the first.
 */
public record LocalSecurity(boolean hasTls, List<String> users) {
  public static final LocalSecurity NONE = new LocalSecurity(false, List.of());

  private static final String MECHANISM = "SCRAM-SHA-256";
  private static final String INTER_BROKER_USER = "odradek-broker";

  public boolean isEnabled() {
    return hasTls || !users.isEmpty();
  }

  /**
   * Returns the properties with every listener secured, and generates any certificates that are
   * missing.
   */
  public Map<String, String> applyTo(Map<String, String> properties, int brokerCount) {
    if (!isEnabled()) {
      return properties;
    }
    var parsed = new BrokerConfig(properties);
    if (parsed.ensemble() != null) {
      throw new StartupException(
          "--tls and --user are for the brokers of one process. Secure a cluster of several with the configs in docs/security.md.");
    }
    LocalClusterDir.rejectIfForeign(new LocalDisk(), parsed.logDirs());
    Map<String, String> config = new HashMap<>(properties);
    config.remove(SECURITY_INTER_BROKER_PROTOCOL.name());
    config.put(INTER_BROKER_LISTENER_NAME.name(), parsed.interBrokerListener());
    config.put(
        LISTENER_SECURITY_PROTOCOL_MAP.name(),
        parsed.listeners().stream()
            .map(each -> each.bound().listener() + ":" + protocolOf(each))
            .collect(joining(",")));
    if (hasTls
        && brokerCount > 1
        && config.keySet().stream().anyMatch(key -> key.contains("ssl.truststore."))) {
      throw new StartupException(
          "With ssl.truststore.*, the brokers would not trust the certificate that --tls makes them. Leave it out, or give them keys with ssl.keystore.* in place of --tls.");
    }
    if (hasTls) {
      addCertificates(config, parsed);
    }
    if (!users.isEmpty()) {
      config.putIfAbsent(SASL_ENABLED_MECHANISMS.name(), MECHANISM + ",SCRAM-SHA-512,PLAIN");
      users.forEach(user -> append(config, SASL_SCRAM_USERS, ",", user));
    }
    if (!users.isEmpty() && brokerCount > 1) {
      addInterBrokerUser(config, parsed.interBrokerListener());
    }
    return config;
  }

  private SecurityProtocol protocolOf(ListenerConfig listener) {
    return SecurityProtocol.of(
        hasTls || listener.protocol().hasTls(), !users.isEmpty() || listener.protocol().hasSasl());
  }

  private static void append(
      Map<String, String> config, ConfigKey<?> configKey, String separator, String item) {
    config.merge(
        configKey.name(), item, (others, one) -> others.isBlank() ? one : others + separator + one);
  }

  private static DevCertificateAuthority authority(BrokerConfig config) {
    return new DevCertificateAuthority(new LocalDisk(), config.logDirs().get(0));
  }

  private static void addCertificates(Map<String, String> config, BrokerConfig parsed) {
    if (config.keySet().stream()
        .anyMatch(key -> key.matches("(listener\\.name\\..*)?ssl\\.keystore\\..*"))) {
      throw new StartupException(
          "--tls makes the broker a key, but ssl.keystore.* gives it one. Leave out one of them.");
    }
    List<String> hosts = new ArrayList<>(List.of("localhost", "127.0.0.1", "::1"));
    parsed.listeners().forEach(each -> hosts.add(each.published(0).host()));
    DevCertificateAuthority authority = authority(parsed);
    try {
      config.put(SSL_KEYSTORE_TYPE.name(), "PEM");
      config.put(SSL_KEYSTORE_LOCATION.name(), authority.issue(hosts).toString());
    } catch (IOException e) {
      throw LockedLogDir.unusable(authority.directory(), e);
    }
    if (config.putIfAbsent(SSL_TRUSTSTORE_LOCATION.name(), authority.certificate().toString())
        == null) {
      config.put(SSL_TRUSTSTORE_TYPE.name(), "PEM");
    }
  }

  private static void addInterBrokerUser(Map<String, String> config, String listener) {
    String user = INTER_BROKER_USER + ":" + UUID.randomUUID();
    append(config, SASL_SCRAM_USERS, ",", user);
    if (config.containsKey(AUTHORIZER_CLASS_NAME.name())) {
      append(config, SUPER_USERS, ";", "User:" + INTER_BROKER_USER);
    }
    config.put(SASL_MECHANISM_INTER_BROKER_PROTOCOL.name(), MECHANISM);
    config.put(
        ("listener.name." + listener + "." + MECHANISM + ".sasl.jaas.config")
            .toLowerCase(Locale.ROOT),
        jaasEntry(user));
  }

  private static String jaasEntry(String user) {
    String[] parts = user.replaceAll("[\\\\\"]", "\\\\$0").split(":", 2);
    return "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(parts[0], parts[1]);
  }

  /** Returns the config that a Java client needs for the first listener. */
  public Map<String, String> clientConfig(Map<String, String> properties) {
    var config = new BrokerConfig(properties);
    Map<String, String> client = new HashMap<>();
    client.put("security.protocol", protocolOf(config.listeners().get(0)).name());
    if (hasTls) {
      client.put("ssl.truststore.type", "PEM");
      client.put("ssl.truststore.location", authority(config).certificate().toString());
    }
    if (!users.isEmpty()) {
      client.put("sasl.mechanism", MECHANISM);
      client.put("sasl.jaas.config", jaasEntry(users.get(0)));
    }
    return client;
  }

  /** Writes the client config to a file, and returns its path. */
  public Path writeClientConfig(Map<String, String> properties) {
    DevCertificateAuthority authority = authority(new BrokerConfig(properties));
    var client = new Properties();
    client.putAll(clientConfig(properties));
    Path file = authority.directory().resolve("client.properties");
    try {
      var text = new ByteArrayOutputStream();
      client.store(text, "For Kafka's Java clients and tools. Each start writes it again.");
      authority.disk().replaceSecret(file, text.toByteArray());
      return file;
    } catch (IOException e) {
      throw LockedLogDir.unusable(authority.directory(), e);
    }
  }
}
