package dev.odradek.server.security;

import static dev.odradek.server.settings.SecurityConfigKeys.SSL_CIPHER_SUITES;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEYSTORE_PASSWORD;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_KEY_PASSWORD;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_TRUSTSTORE_PASSWORD;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_TRUSTSTORE_TYPE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.server.security.tls.Tls;
import java.util.HashMap;
import java.util.Map;

/** A listener's TLS, in ZooKeeper's terms. Both ends always show a certificate. */
final class QuorumTls {
  private QuorumTls() {}

  /** Throws {@link InvalidSettingException} if the voters cannot use the listener's stores. */
  static Map<String, String> of(String listener, Config broker) {
    Config settings = broker.forListener(listener);
    Map<String, String> tls = new HashMap<>();
    tls.put("keyStore.location", file(settings, SSL_KEYSTORE_LOCATION));
    tls.put("keyStore.type", settings.get(SSL_KEYSTORE_TYPE));
    tls.put("keyStore.password", keyPassword(settings));
    tls.put("trustStore.location", file(settings, SSL_TRUSTSTORE_LOCATION));
    tls.put("trustStore.type", settings.get(SSL_TRUSTSTORE_TYPE));
    tls.put("trustStore.password", requireNonNullElse(settings.find(SSL_TRUSTSTORE_PASSWORD), ""));
    tls.put("enabledProtocols", String.join(",", settings.get(SSL_ENABLED_PROTOCOLS)));
    tls.compute("ciphersuites", (name, none) -> settings.text(SSL_CIPHER_SUITES));
    tls.put(
        "hostnameVerification",
        String.valueOf(!settings.get(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM).isEmpty()));
    tls.put("clientHostnameVerification", "false");
    tls.put("clientAuth", "need");
    // ZooKeeper would open the stores only at the first connection, and not say what is wrong.
    new Tls(listener, false, settings).check(settings);
    return tls;
  }

  private static String file(Config settings, ConfigKey<String> location) {
    String path = settings.find(location);
    if (path == null) {
      throw settings.invalid(
          location, "is not set, but the voters need both stores as files. Name one.");
    }
    return path;
  }

  private static String keyPassword(Config settings) {
    String ofStore = requireNonNullElse(settings.find(SSL_KEYSTORE_PASSWORD), "");
    String ofKey = requireNonNullElse(settings.find(SSL_KEY_PASSWORD), ofStore);
    if (!ofKey.equals(ofStore) && !settings.get(SSL_KEYSTORE_TYPE).equals("PEM")) {
      throw settings.invalid(
          SSL_KEY_PASSWORD,
          "differs from the store's, and the voters take only one. Give the key the store's password.");
    }
    return ofKey;
  }
}
