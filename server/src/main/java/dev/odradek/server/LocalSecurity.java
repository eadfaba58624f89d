package dev.odradek.server;

import static dev.odradek.server.settings.BrokerConfigKeys.INTER_BROKER_LISTENER_NAME;
import static dev.odradek.server.settings.BrokerConfigKeys.LISTENER_SECURITY_PROTOCOL_MAP;
import static dev.odradek.server.settings.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_MECHANISM_INTER_BROKER_PROTOCOL;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_SCRAM_USERS;
import static dev.odradek.server.settings.SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_TRUSTSTORE_TYPE;
import static dev.odradek.server.settings.SecurityConfigKeys.SUPER_USERS;
import static java.util.stream.Collectors.joining;

import dev.odradek.log.store.DataFolder;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.security.tls.LocalAuthority;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import dev.odradek.server.settings.SecurityProtocol;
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
 * What {@code --tls} and {@code --user} come to, for the brokers of one process and for their
 * clients.
 *
 * @param users each as {@code name:password}. The first is the clients'.
 */
public record LocalSecurity(boolean hasTls, List<String> users) {
  public static final LocalSecurity NONE = new LocalSecurity(false, List.of());

  private static final String MECHANISM = "SCRAM-SHA-256";
  private static final String BROKERS_USER = "odradek-broker";

  public boolean isAsked() {
    return hasTls || !users.isEmpty();
  }

  /**
   * Adds to the settings, and makes the certificates that are missing. Every listener is secured.
   */
  public Map<String, String> applyTo(Map<String, String> given, int brokers) {
    if (!isAsked()) {
      return given;
    }
    var parsed = new BrokerSettings(given);
    if (parsed.ensemble() != null) {
      throw new StartupException(
          "--tls and --user are for the brokers of one process. Secure a cluster of several with the settings in docs/security.md.");
    }
    SharedHome.refuseIfForeign(new LocalDisk(), parsed.dataFolders());
    Map<String, String> settings = new HashMap<>(given);
    settings.remove(SECURITY_INTER_BROKER_PROTOCOL.name());
    settings.put(INTER_BROKER_LISTENER_NAME.name(), parsed.interBrokerListener());
    settings.put(
        LISTENER_SECURITY_PROTOCOL_MAP.name(),
        parsed.listeners().stream()
            .map(each -> each.bound().listener() + ":" + protocolOf(each))
            .collect(joining(",")));
    if (hasTls
        && brokers > 1
        && settings.keySet().stream().anyMatch(key -> key.contains("ssl.truststore."))) {
      throw new StartupException(
          "With ssl.truststore.*, the brokers would not trust the certificate that --tls makes them. Leave it out, or give them keys with ssl.keystore.* in place of --tls.");
    }
    if (hasTls) {
      addCertificates(settings, parsed);
    }
    if (!users.isEmpty()) {
      settings.putIfAbsent(SASL_ENABLED_MECHANISMS.name(), MECHANISM + ",SCRAM-SHA-512,PLAIN");
      users.forEach(user -> append(settings, SASL_SCRAM_USERS, ",", user));
    }
    if (!users.isEmpty() && brokers > 1) {
      addLoginOfBrokers(settings, parsed.interBrokerListener());
    }
    return settings;
  }

  private SecurityProtocol protocolOf(Listener listener) {
    return SecurityProtocol.of(
        hasTls || listener.protocol().hasTls(), !users.isEmpty() || listener.protocol().hasSasl());
  }

  private static void append(
      Map<String, String> settings, ConfigKey<?> setting, String separator, String item) {
    settings.merge(
        setting.name(), item, (others, one) -> others.isBlank() ? one : others + separator + one);
  }

  private static LocalAuthority authority(BrokerSettings settings) {
    return new LocalAuthority(new LocalDisk(), settings.dataFolders().get(0));
  }

  private static void addCertificates(Map<String, String> settings, BrokerSettings parsed) {
    if (settings.keySet().stream()
        .anyMatch(key -> key.matches("(listener\\.name\\..*)?ssl\\.keystore\\..*"))) {
      throw new StartupException(
          "--tls makes the broker a key, but ssl.keystore.* gives it one. Leave out one of them.");
    }
    List<String> hosts = new ArrayList<>(List.of("localhost", "127.0.0.1", "::1"));
    parsed.listeners().forEach(each -> hosts.add(each.published(0).host()));
    LocalAuthority authority = authority(parsed);
    try {
      settings.put(SSL_KEYSTORE_TYPE.name(), "PEM");
      settings.put(SSL_KEYSTORE_LOCATION.name(), authority.issue(hosts).toString());
    } catch (IOException e) {
      throw DataFolder.unusable(authority.folder(), e);
    }
    if (settings.putIfAbsent(SSL_TRUSTSTORE_LOCATION.name(), authority.certificate().toString())
        == null) {
      settings.put(SSL_TRUSTSTORE_TYPE.name(), "PEM");
    }
  }

  private static void addLoginOfBrokers(Map<String, String> settings, String listener) {
    String user = BROKERS_USER + ":" + UUID.randomUUID();
    append(settings, SASL_SCRAM_USERS, ",", user);
    if (settings.containsKey(AUTHORIZER_CLASS_NAME.name())) {
      append(settings, SUPER_USERS, ";", "User:" + BROKERS_USER);
    }
    settings.put(SASL_MECHANISM_INTER_BROKER_PROTOCOL.name(), MECHANISM);
    settings.put(
        ("listener.name." + listener + "." + MECHANISM + ".sasl.jaas.config")
            .toLowerCase(Locale.ROOT),
        jaasEntry(user));
  }

  private static String jaasEntry(String user) {
    String[] parts = user.replaceAll("[\\\\\"]", "\\\\$0").split(":", 2);
    return "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(parts[0], parts[1]);
  }

  /** What a Java client needs for the first listener. */
  public Map<String, String> clientSettings(Map<String, String> given) {
    var settings = new BrokerSettings(given);
    Map<String, String> client = new HashMap<>();
    client.put("security.protocol", protocolOf(settings.listeners().get(0)).name());
    if (hasTls) {
      client.put("ssl.truststore.type", "PEM");
      client.put("ssl.truststore.location", authority(settings).certificate().toString());
    }
    if (!users.isEmpty()) {
      client.put("sasl.mechanism", MECHANISM);
      client.put("sasl.jaas.config", jaasEntry(users.get(0)));
    }
    return client;
  }

  /** Writes the client's settings, and gives the file. */
  public Path writeClientSettings(Map<String, String> given) {
    LocalAuthority authority = authority(new BrokerSettings(given));
    var client = new Properties();
    client.putAll(clientSettings(given));
    Path file = authority.folder().resolve("client.properties");
    try {
      var text = new ByteArrayOutputStream();
      client.store(text, "For Kafka's Java clients and tools. Each start writes it again.");
      authority.disk().replaceSecret(file, text.toByteArray());
      return file;
    } catch (IOException e) {
      throw DataFolder.unusable(authority.folder(), e);
    }
  }
}
