package dev.odradek.server.security;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SET_ACL;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_CIPHER_SUITES;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_CLIENT_ENABLE;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_CRL_ENABLE;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_KEYSTORE_PASSWORD;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_KEYSTORE_TYPE;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_OCSP_ENABLE;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_PROTOCOL;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_TRUSTSTORE_PASSWORD;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_TRUSTSTORE_TYPE;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.metadata.zookeeper.Protection;
import dev.odradek.metadata.zookeeper.QuorumLogin;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.server.security.sasl.Jaas;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Quorum;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Kafka's settings for a secured ZooKeeper, in the terms of its client. */
public final class ZooKeeperLogin {
  private static final Map<ConfigKey<?>, String> NAMES =
      Map.ofEntries(
          Map.entry(ZOOKEEPER_SSL_KEYSTORE_LOCATION, "keyStore.location"),
          Map.entry(ZOOKEEPER_SSL_KEYSTORE_PASSWORD, "keyStore.password"),
          Map.entry(ZOOKEEPER_SSL_KEYSTORE_TYPE, "keyStore.type"),
          Map.entry(ZOOKEEPER_SSL_TRUSTSTORE_LOCATION, "trustStore.location"),
          Map.entry(ZOOKEEPER_SSL_TRUSTSTORE_PASSWORD, "trustStore.password"),
          Map.entry(ZOOKEEPER_SSL_TRUSTSTORE_TYPE, "trustStore.type"),
          Map.entry(ZOOKEEPER_SSL_PROTOCOL, "protocol"),
          Map.entry(ZOOKEEPER_SSL_ENABLED_PROTOCOLS, "enabledProtocols"),
          Map.entry(ZOOKEEPER_SSL_CIPHER_SUITES, "ciphersuites"),
          Map.entry(ZOOKEEPER_SSL_CRL_ENABLE, "crl"),
          Map.entry(ZOOKEEPER_SSL_OCSP_ENABLE, "ocsp"));

  private static final Map<String, String> OVER_TLS =
      Map.of(
          "zookeeper.client.secure",
          "true",
          "zookeeper.clientCnxnSocket",
          "org.apache.zookeeper.ClientCnxnSocketNetty");

  private ZooKeeperLogin() {}

  /**
   * Returns once there is a session and, if that is asked for, the nodes are closed to strangers.
   */
  public static MetadataStore connect(BrokerSettings settings, Clock clock) {
    Quorum quorum = settings.quorum();
    return quorum == null
        ? connect(requireNonNull(settings.ensemble()), settings, clock)
        : connect(quorum, clock);
  }

  private static MetadataStore connect(Quorum quorum, Clock clock) {
    Map<String, String> client = new HashMap<>(Map.of("zookeeper.sasl.client", "false"));
    QuorumSecurity security = QuorumSecurity.of(quorum);
    security.tls().forEach((name, value) -> client.put("zookeeper.ssl." + name, value));
    if (!security.tls().isEmpty()) {
      client.putAll(OVER_TLS);
    }
    return ZooKeeperStore.connect(
        quorum.ensemble().with(new Protection(client, false, security.login())), clock);
  }

  private static MetadataStore connect(Ensemble ensemble, Config settings, Clock clock) {
    Map<String, String> client = new HashMap<>();
    boolean hasSasl =
        !"false".equals(System.getProperty("zookeeper.sasl.client"))
            && Jaas.hasSection(System.getProperty("zookeeper.sasl.clientconfig", "Client"));
    client.put("zookeeper.sasl.client", String.valueOf(hasSasl));
    if (hasSasl && System.getProperty("zookeeper.fips-mode") == null) {
      client.put(
          "zookeeper.fips-mode",
          "false"); // In that mode the client would skip a login by password.
    }
    if (settings.get(ZOOKEEPER_SSL_CLIENT_ENABLE)) {
      client.putAll(tls(settings));
    }
    boolean locksNodes = settings.get(ZOOKEEPER_SET_ACL);
    if (locksNodes && !hasSasl && !client.containsKey("zookeeper.ssl.keyStore.location")) {
      throw settings.invalid(
          ZOOKEEPER_SET_ACL,
          "is true, but the broker has no login for ZooKeeper. Add a Client section to the JAAS file, or TLS with zookeeper.ssl.keystore.location.");
    }
    ZooKeeperStore store =
        ZooKeeperStore.connect(
            ensemble.with(new Protection(client, locksNodes, QuorumLogin.NONE)), clock);
    try {
      if (locksNodes) {
        store.lockNodes();
      }
      return store;
    } catch (StartupException e) {
      store.close();
      throw e;
    }
  }

  private static Map<String, String> tls(Config settings) {
    for (ConfigKey<String> file :
        List.of(ZOOKEEPER_SSL_KEYSTORE_LOCATION, ZOOKEEPER_SSL_TRUSTSTORE_LOCATION)) {
      String path = settings.find(file);
      if (path != null && !new File(path).canRead()) {
        throw settings.invalid(
            file, "cannot be read: " + quote(path) + ". Name a file that the broker may read.");
      }
    }
    Map<String, String> client = new HashMap<>(OVER_TLS);
    client.put(
        "zookeeper.ssl.hostnameVerification",
        String.valueOf(!settings.get(ZOOKEEPER_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM).isEmpty()));
    NAMES.forEach(
        (setting, name) ->
            client.compute("zookeeper.ssl." + name, (key, none) -> settings.text(setting)));
    return client;
  }
}
