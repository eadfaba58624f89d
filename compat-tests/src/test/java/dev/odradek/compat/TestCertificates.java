package dev.odradek.compat;

import dev.odradek.platform.LocalDisk;
import dev.odradek.server.security.tls.DevCertificateAuthority;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;

/**
 * A private key with a certificate for this machine, signed by a certificate authority of its own.
 */
public record TestCertificates(Path keyFile, Path authorityFile) {
  public static final String PASSWORD = "store-secret";

  /**
   * Returns the certificates of this name. They are kept in {@code target}, because generating them
   * takes a second.
   */
  public static synchronized TestCertificates named(String name) {
    return named(name, "localhost", "127.0.0.1");
  }

  public static synchronized TestCertificates named(String name, String... hosts) {
    var authority =
        new DevCertificateAuthority(
            new LocalDisk(),
            Path.of("target", "certificates-" + BrokerTestBase.FORK, name).toAbsolutePath());
    try {
      return new TestCertificates(authority.issue(List.of(hosts)), authority.certificate());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] block(Path file, String label) throws IOException {
    return Base64.getMimeDecoder()
        .decode(
            Files.readString(file)
                .replaceAll("(?s).*BEGIN %1$s-----(.*)-----END %1$s.*".formatted(label), "$1"));
  }

  private static Certificate certificateIn(Path file) throws GeneralSecurityException, IOException {
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(block(file, "CERTIFICATE")));
  }

  /** Builds a store that holds both the key and the authority's certificate. */
  private KeyStore store(String type) throws GeneralSecurityException, IOException {
    var store = KeyStore.getInstance(type);
    store.load(null, null);
    store.setKeyEntry(
        "key",
        KeyFactory.getInstance("EC")
            .generatePrivate(new PKCS8EncodedKeySpec(block(keyFile, "PRIVATE KEY"))),
        PASSWORD.toCharArray(),
        new Certificate[] {certificateIn(keyFile)});
    store.setCertificateEntry("authority", certificateIn(authorityFile));
    return store;
  }

  /** Writes a file that serves both as a key store and as a trust store. */
  public Path asStore(String type) {
    Path file = keyFile.resolveSibling("store." + type.toLowerCase(Locale.ROOT));
    try (OutputStream out = Files.newOutputStream(file)) {
      store(type).store(out, PASSWORD.toCharArray());
      return file;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns a client's TLS context that trusts this authority. If client certificates are given,
   * the client presents them even to a broker that does not list their authority.
   */
  public SSLContext clientContext(TestCertificates clientCertificates) {
    try {
      var trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store("JKS"));
      KeyManager[] keys = null;
      if (clientCertificates != null) {
        var factory = KeyManagerFactory.getInstance("SunX509");
        factory.init(clientCertificates.store("JKS"), PASSWORD.toCharArray());
        keys =
            clientCertificates.equals(this)
                ? factory.getKeyManagers()
                : new KeyManager[] {
                  new AlwaysPresentingKeyManager((X509KeyManager) factory.getKeyManagers()[0])
                };
      }
      var context = SSLContext.getInstance("TLS");
      context.init(keys, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Always presents its certificate. The JVM's key manager withholds one whose authority the broker
   * does not list.
   */
  private record AlwaysPresentingKeyManager(X509KeyManager delegate) implements X509KeyManager {
    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return delegate.chooseClientAlias(types, null, socket);
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return delegate.getClientAliases(type, null);
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return null;
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return delegate.getCertificateChain(alias);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return delegate.getPrivateKey(alias);
    }
  }
}
