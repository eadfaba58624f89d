package dev.odradek.server.security;

import static dev.odradek.server.config.SecurityConfigKeys.SSL_CIPHER_SUITES;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEY_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_TYPE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.server.security.tls.SslFactory;
import java.util.HashMap;
import java.util.Map;

/**
 * Translates a listener's TLS config into ZooKeeper's properties, for the voters. Both ends always
 * have to present a certificate.
 */
final class QuorumTls {
  private QuorumTls() {}

  /**
   * Returns the properties without their {@code ssl.} prefix.
   *
   * @throws ConfigException if ZooKeeper cannot use the listener's key store or trust store
   */
  static Map<String, String> of(String listener, Config brokerConfig) {
    Config config = brokerConfig.forListener(listener);
    Map<String, String> tls = new HashMap<>();
    tls.put("keyStore.location", file(config, SSL_KEYSTORE_LOCATION));
    tls.put("keyStore.type", config.get(SSL_KEYSTORE_TYPE));
    tls.put("keyStore.password", keyPassword(config));
    tls.put("trustStore.location", file(config, SSL_TRUSTSTORE_LOCATION));
    tls.put("trustStore.type", config.get(SSL_TRUSTSTORE_TYPE));
    tls.put("trustStore.password", requireNonNullElse(config.find(SSL_TRUSTSTORE_PASSWORD), ""));
    tls.put("enabledProtocols", String.join(",", config.get(SSL_ENABLED_PROTOCOLS)));
    tls.compute("ciphersuites", (name, none) -> config.text(SSL_CIPHER_SUITES));
    tls.put(
        "hostnameVerification",
        String.valueOf(!config.get(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM).isEmpty()));
    tls.put("clientHostnameVerification", "false");
    tls.put("clientAuth", "need");
    // Validate the stores here. ZooKeeper would open them only at the first connection, and would
    // not say what is wrong.
    new SslFactory(listener, false, config).validate(config);
    return tls;
  }

  private static String file(Config config, ConfigKey<String> location) {
    String path = config.find(location);
    if (path == null) {
      throw config.invalid(
          location, "is not set, but the voters need both stores as files. Name one.");
    }
    return path;
  }

  private static String keyPassword(Config config) {
    String storePassword = requireNonNullElse(config.find(SSL_KEYSTORE_PASSWORD), "");
    String keyPassword = requireNonNullElse(config.find(SSL_KEY_PASSWORD), storePassword);
    if (!keyPassword.equals(storePassword) && !config.get(SSL_KEYSTORE_TYPE).equals("PEM")) {
      throw config.invalid(
          SSL_KEY_PASSWORD,
          "differs from the store's, and the voters take only one. Give the key the store's password.");
    }
    return keyPassword;
  }
}
