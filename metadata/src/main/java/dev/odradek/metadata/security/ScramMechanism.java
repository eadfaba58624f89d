package dev.odradek.metadata.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The two SCRAM mechanisms, each with the functions of RFC 5802 for its hash. */
public enum ScramMechanism {
  SHA_256(1, 256),
  SHA_512(2, 512);

  public static final int MIN_ITERATIONS = 4096;
  public static final int MAX_ITERATIONS = 16_384;

  private final byte id;
  private final int bits;

  ScramMechanism(int id, int bits) {
    this.id = (byte) id;
    this.bits = bits;
  }

  public static Optional<ScramMechanism> of(byte id) {
    return Stream.of(values()).filter(each -> each.id == id).findAny();
  }

  public byte id() {
    return id;
  }

  public String mechanismName() {
    return "SCRAM-SHA-" + bits;
  }

  public int sizeBytes() {
    return bits / Byte.SIZE;
  }

  /** Runs PBKDF2, which is slow on purpose. */
  public byte[] saltedPassword(String password, byte[] salt, int iterations) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bits))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public byte[] clientKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Client Key");
  }

  public byte[] serverKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Server Key");
  }

  /** Turns a ClientKey into a ClientProof, or a ClientProof back into the ClientKey. */
  public byte[] xorWithClientSignature(byte[] keyOrProof, byte[] storedKey, String authMessage) {
    byte[] masked = hmac(storedKey, authMessage);
    for (int i = 0; i < Math.min(masked.length, keyOrProof.length); i++) {
      masked[i] ^= keyOrProof[i];
    }
    return masked;
  }

  public byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA" + bits);
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public byte[] hash(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-" + bits).digest(bytes);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
