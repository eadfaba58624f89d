package dev.odradek.server.security.tls;

import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a private key from PEM. It extends Netty's class only because the parser there is
 * protected.
 */
abstract class PemKeyReader extends SslContext {
  static PrivateKey read(String text, @Nullable String password)
      throws GeneralSecurityException, IOException {
    if (!text.contains("PRIVATE KEY-----")) {
      throw new KeyStoreException("it has no BEGIN PRIVATE KEY");
    }
    return toPrivateKey(
        Pem.blocks(text, "PRIVATE KEY"), text.contains("BEGIN ENCRYPTED") ? password : null);
  }

  /**
   * Throws unless the certificate belongs to the key. The two differ while a rotation has written
   * one of them and not yet the other.
   */
  static void requireMatchingPair(PrivateKey key, Certificate certificate)
      throws GeneralSecurityException {
    var signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC")
                ? "SHA256withECDSA"
                : "SHA256with" + key.getAlgorithm());
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    if (!signature.verify(signed)) {
      throw new KeyStoreException("its first certificate is that of another key");
    }
  }
}
