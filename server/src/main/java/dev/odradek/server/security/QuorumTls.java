package dev.odradek.server.security;

import static dev.odradek.server.settings.SecuritySetting.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.settings.SecuritySetting.SSL_CIPHER_SUITES;
import static dev.odradek.server.settings.SecuritySetting.SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.settings.SecuritySetting.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.settings.SecuritySetting.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.settings.SecuritySetting.SSL_KEYSTORE_PASSWORD;
import static dev.odradek.server.settings.SecuritySetting.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.settings.SecuritySetting.SSL_KEY_PASSWORD;
import static dev.odradek.server.settings.SecuritySetting.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.settings.SecuritySetting.SSL_TRUSTSTORE_PASSWORD;
import static dev.odradek.server.settings.SecuritySetting.SSL_TRUSTSTORE_TYPE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.server.security.tls.Tls;
import dev.odradek.server.settings.Quorum;
import dev.odradek.server.settings.SecuritySetting;
import dev.odradek.server.settings.SecurityValues;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * The controller listener's security, in ZooKeeper's terms. Both ends always show a certificate.
 */
public final class QuorumTls {
  private QuorumTls() {}

  /**
   * Empty for a listener in plain text. Throws {@link InvalidSettingException} if the quorum would
   * be less guarded than was asked.
   */
  public static Map<String, String> of(Quorum quorum) {
    if (quorum.protocol().hasSasl()) {
      throw new InvalidSettingException(
          "listener.security.protocol.map gives the controller listener %s SASL, which the voters cannot speak. Give it SSL, or use a secured ZooKeeper as in docs/security.md."
              .formatted(quorum.listener()));
    }
    if (!quorum.protocol().hasTls()) {
      return Map.of();
    }
    SecurityValues settings = quorum.settings().security().ofListener(quorum.listener());
    if (settings.find(AUTHORIZER_CLASS_NAME) != null
        && settings.own().find(SSL_TRUSTSTORE_LOCATION) == null) {
      throw new InvalidSettingException(
          "ACLs do not guard the voters, so any client's certificate could change the metadata. Trust only the nodes' own, in listener.name.%s.ssl.truststore.location."
              .formatted(quorum.listener().toLowerCase(Locale.ROOT)));
    }
    Map<String, String> tls = new HashMap<>();
    tls.put("keyStore.location", file(settings, SSL_KEYSTORE_LOCATION));
    tls.put("keyStore.type", settings.text(SSL_KEYSTORE_TYPE));
    tls.put("keyStore.password", keyPassword(settings));
    tls.put("trustStore.location", file(settings, SSL_TRUSTSTORE_LOCATION));
    tls.put("trustStore.type", settings.text(SSL_TRUSTSTORE_TYPE));
    tls.put("trustStore.password", requireNonNullElse(settings.find(SSL_TRUSTSTORE_PASSWORD), ""));
    tls.put("enabledProtocols", settings.text(SSL_ENABLED_PROTOCOLS));
    tls.compute("ciphersuites", (name, none) -> settings.find(SSL_CIPHER_SUITES));
    tls.put(
        "hostnameVerification",
        String.valueOf(!settings.text(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM).isEmpty()));
    tls.put("clientHostnameVerification", "false");
    tls.put("clientAuth", "need");
    // ZooKeeper would open the stores only at the first connection, and not say what is wrong.
    new Tls(quorum.listener(), false, settings).check(settings);
    return tls;
  }

  private static String file(SecurityValues settings, SecuritySetting location) {
    String path = settings.find(location);
    if (path == null) {
      throw settings.invalid(
          location,
          "is not set, but a controller listener with SSL needs both stores as files. Name one.");
    }
    return path;
  }

  private static String keyPassword(SecurityValues settings) {
    String ofStore = requireNonNullElse(settings.find(SSL_KEYSTORE_PASSWORD), "");
    String ofKey = requireNonNullElse(settings.find(SSL_KEY_PASSWORD), ofStore);
    if (!ofKey.equals(ofStore) && !settings.text(SSL_KEYSTORE_TYPE).equals("PEM")) {
      throw settings.invalid(
          SSL_KEY_PASSWORD,
          "differs from the store's, and the voters take only one. Give the key the store's password.");
    }
    return ofKey;
  }
}
