package dev.odradek.server.security.tls;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYMANAGER_ALGORITHM;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_CERTIFICATE_CHAIN;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_KEY;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEYSTORE_TYPE;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_KEY_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTMANAGER_ALGORITHM;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_CERTIFICATES;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_PASSWORD;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.server.config.SecurityConfigKeys;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a listener's key store and trust store, as its config and files had them at one
 * moment.
 */
final class KeyStores {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final String PEM = "PEM";

  private final Config config;
  private final byte @Nullable [] keyFile;
  private final byte @Nullable [] trustFile;

  /**
   * Reads the files. Like the methods that parse them, it throws {@link ConfigException} with the
   * config key that has to be corrected.
   */
  KeyStores(Config config) {
    this.config = config;
    keyFile = read(SSL_KEYSTORE_LOCATION);
    trustFile = read(SSL_TRUSTSTORE_LOCATION);
  }

  private byte @Nullable [] read(ConfigKey<String> location) {
    String path = config.find(location);
    if (path == null || path.isEmpty()) {
      return null;
    }
    try (InputStream in = new FileInputStream(path)) {
      return in.readNBytes(MAX_FILE_BYTES);
    } catch (IOException e) {
      throw config.invalid(
          location,
          "cannot be read: " + quote(e.getMessage()) + ". Name a file that the broker may read.");
    }
  }

  boolean isSameAs(KeyStores other) {
    return Arrays.equals(keyFile, other.keyFile)
        && Arrays.equals(trustFile, other.trustFile)
        && SecurityConfigKeys.ALL.stream()
            .filter(SecurityConfigKeys::isOfKeyStores)
            .allMatch(each -> Objects.equals(config.find(each), other.config.find(each)));
  }

  KeyManagerFactory keyManagers() throws NoSuchAlgorithmException {
    var keys = KeyManagerFactory.getInstance(config.get(SSL_KEYMANAGER_ALGORITHM));
    String inline = config.find(SSL_KEYSTORE_KEY);
    if (keyFile == null && inline == null) {
      throw config.invalid(
          SSL_KEYSTORE_LOCATION,
          "is not set, but a listener has TLS. Name the broker's key, or let bin/odradek --tls make one.");
    }
    try {
      if (keyFile == null || inline != null || config.get(SSL_KEYSTORE_TYPE).equals(PEM)) {
        String chain = requireNonNullElse(config.find(SSL_KEYSTORE_CERTIFICATE_CHAIN), "");
        keys.init(
            pemKeyStore(
                inline != null ? inline + chain : new String(requireNonNull(keyFile), UTF_8)),
            new char[0]);
      } else {
        KeyStore store = open(keyFile, SSL_KEYSTORE_TYPE, SSL_KEYSTORE_PASSWORD);
        if (!hasEntry(store, KeyStore.PrivateKeyEntry.class)) {
          throw new KeyStoreException("it holds no private key");
        }
        String password =
            config.find(
                config.find(SSL_KEY_PASSWORD) == null ? SSL_KEYSTORE_PASSWORD : SSL_KEY_PASSWORD);
        keys.init(store, requireNonNullElse(password, "").toCharArray());
      }
      return keys;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw config.invalid(
          inline != null ? SSL_KEYSTORE_KEY : SSL_KEYSTORE_LOCATION,
          "gives no key and certificate: %s. Check ssl.keystore.type, ssl.keystore.password and ssl.key.password. A key in PEM has to be PKCS #8."
              .formatted(quote(e.getMessage())));
    }
  }

  private KeyStore pemKeyStore(String text) throws GeneralSecurityException, IOException {
    PrivateKey key = PemKeyReader.read(text, config.find(SSL_KEY_PASSWORD));
    List<Certificate> chain = certificatesIn(text);
    PemKeyReader.requireMatchingPair(key, chain.get(0));
    KeyStore store = emptyStore();
    store.setKeyEntry("broker", key, new char[0], chain.toArray(Certificate[]::new));
    return store;
  }

  boolean hasTrustStore() {
    return trustFile != null || config.find(SSL_TRUSTSTORE_CERTIFICATES) != null;
  }

  /** Returns the trust managers. Without a trust store, they trust what the JVM does. */
  TrustManagerFactory trustManagers() throws NoSuchAlgorithmException {
    var trust = TrustManagerFactory.getInstance(config.get(SSL_TRUSTMANAGER_ALGORITHM));
    String inline = config.find(SSL_TRUSTSTORE_CERTIFICATES);
    try {
      trust.init(
          inline != null
              ? pemTrustStore(inline)
              : trustFile == null ? null : trustStoreIn(trustFile));
      return trust;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw config.invalid(
          inline != null ? SSL_TRUSTSTORE_CERTIFICATES : SSL_TRUSTSTORE_LOCATION,
          "gives no certificate: %s. Check ssl.truststore.type and ssl.truststore.password."
              .formatted(quote(e.getMessage())));
    }
  }

  private KeyStore trustStoreIn(byte[] file) throws GeneralSecurityException, IOException {
    if (config.get(SSL_TRUSTSTORE_TYPE).equals(PEM)) {
      return pemTrustStore(new String(file, UTF_8));
    }
    KeyStore store = open(file, SSL_TRUSTSTORE_TYPE, SSL_TRUSTSTORE_PASSWORD);
    if (store.size() == 0) {
      throw new KeyStoreException("it seems empty");
    }
    return store;
  }

  private static KeyStore pemTrustStore(String text) throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    for (Certificate each : certificatesIn(text)) {
      store.setCertificateEntry("authority-" + store.size(), each);
    }
    return store;
  }

  private static List<Certificate> certificatesIn(String text) throws GeneralSecurityException {
    List<Certificate> found =
        List.copyOf(
            CertificateFactory.getInstance("X.509")
                .generateCertificates(Pem.blocks(text, "CERTIFICATE")));
    if (found.isEmpty()) {
      throw new KeyStoreException("it has no BEGIN CERTIFICATE");
    }
    return found;
  }

  private KeyStore open(byte[] file, ConfigKey<String> type, ConfigKey<String> password)
      throws GeneralSecurityException, IOException {
    var store = KeyStore.getInstance(config.get(type));
    String text = config.find(password);
    store.load(new ByteArrayInputStream(file), text == null ? null : text.toCharArray());
    return store;
  }

  private static boolean hasEntry(KeyStore store, Class<? extends KeyStore.Entry> kind)
      throws KeyStoreException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, kind) && store.getCertificate(alias) != null) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns an empty JKS store. PKCS12 would spend time on encrypting keys that never leave memory.
   */
  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    var store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
