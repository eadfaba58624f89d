package dev.odradek.metadata.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is kept of a password: enough to check it, and not enough to log in. */
public final class Credential {
  private static final Pattern FORM =
      Pattern.compile(
          "salt=([^,]+),stored_key=([^,]+),server_key=([^,]+),iterations=([1-9]\\d{0,4})");
  private static final int SALT_BITS = 130;

  private final Scram scram;
  private final byte[] salt;
  private final byte[] storedKey;
  private final byte[] serverKey;
  private final int iterations;

  private Credential(Scram scram, byte[] salt, byte[] storedKey, byte[] serverKey, int iterations) {
    this.scram = scram;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
    this.iterations = iterations;
  }

  public static Credential of(Scram scram, byte[] salt, byte[] saltedPassword, int iterations) {
    return new Credential(
        scram,
        salt,
        scram.hash(scram.clientKey(saltedPassword)),
        scram.serverKey(saltedPassword),
        iterations);
  }

  public static Credential of(Scram scram, String password) {
    byte[] salt = newSalt();
    return of(
        scram,
        salt,
        scram.saltedPassword(password, salt, Scram.MIN_ITERATIONS),
        Scram.MIN_ITERATIONS);
  }

  public static byte[] newSalt() {
    var entropy = new byte[Scram.SHA_256.sizeBytes()];
    new SecureRandom().nextBytes(entropy);
    return saltFrom(entropy);
  }

  /** One that looks real to a stranger, is the same each time, and that no password fits. */
  public static Credential decoy(Scram scram, String user, String secret) {
    byte[] entropy = scram.hmac(secret.getBytes(UTF_8), user);
    return new Credential(
        scram, saltFrom(entropy), new byte[scram.sizeBytes()], entropy, Scram.MIN_ITERATIONS);
  }

  /** In the shape that Kafka's tools give theirs, so that a salt does not tell who made it. */
  private static byte[] saltFrom(byte[] entropy) {
    return new BigInteger(1, entropy)
        .mod(BigInteger.TWO.pow(SALT_BITS))
        .toString(Character.MAX_RADIX)
        .getBytes(UTF_8);
  }

  /** The one among a user's settings, if it is there and well formed. */
  public static Optional<Credential> among(Map<String, String> settings, Scram scram) {
    Matcher form = FORM.matcher(settings.getOrDefault(scram.title(), ""));
    Base64.Decoder base64 = Base64.getDecoder();
    try {
      return !form.matches()
          ? Optional.empty()
          : Optional.of(
              new Credential(
                  scram,
                  base64.decode(form.group(1)),
                  base64.decode(form.group(2)),
                  base64.decode(form.group(3)),
                  Integer.parseInt(form.group(4))));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public String print() {
    Base64.Encoder base64 = Base64.getEncoder();
    return "salt=%s,stored_key=%s,server_key=%s,iterations=%s"
        .formatted(
            base64.encodeToString(salt),
            base64.encodeToString(storedKey),
            base64.encodeToString(serverKey),
            iterations);
  }

  public byte[] salt() {
    return salt.clone();
  }

  public int iterations() {
    return iterations;
  }

  /** It is slow on purpose. */
  public boolean fits(String password) {
    return fitsKey(scram.clientKey(scram.saltedPassword(password, salt, iterations)));
  }

  public boolean fitsProof(byte[] proof, String transcript) {
    return proof.length == scram.sizeBytes() && fitsKey(scram.mask(proof, storedKey, transcript));
  }

  private boolean fitsKey(byte[] clientKey) {
    return MessageDigest.isEqual(scram.hash(clientKey), storedKey);
  }

  /** Shows a client that the broker has its credential. */
  public byte[] sign(String transcript) {
    return scram.hmac(serverKey, transcript);
  }
}
