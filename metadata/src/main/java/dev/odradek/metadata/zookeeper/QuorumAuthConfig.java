package dev.odradek.metadata.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The passwords with which the nodes of a cluster authenticate on the voters' ports.
 *
 * @param credentials those that this node's voter accepts; the first is the node's own
 * @param isRequired false if the voter also accepts unauthenticated connections
 */
public record QuorumAuthConfig(List<Credential> credentials, boolean isRequired) {
  public static final QuorumAuthConfig NONE = new QuorumAuthConfig(List.of(), false);

  /** A user name and password. A node sends only what it derives from the password. */
  public static final class Credential {
    private static final String MAC = "HmacSHA256";

    /** SCRAM's default, so that guessing the password is no cheaper here. */
    private static final int ITERATIONS = 4096;

    private final String operatorDigest;
    private final SecretKeySpec key;

    public Credential(String user, String password) {
      operatorDigest = user + ":" + password;
      byte[] salt = ("odradek quorum " + user).getBytes(UTF_8);
      try {
        key =
            new SecretKeySpec(
                SecretKeyFactory.getInstance("PBKDF2With" + MAC)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, ITERATIONS, 256))
                    .getEncoded(),
                MAC);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("Every JVM has PBKDF2", e);
      }
    }

    /** Returns what an operator gives to {@code addauth digest} in ZooKeeper's shell. */
    String operatorDigest() {
      return operatorDigest;
    }

    /**
     * Returns what a node sends on the client port in place of the password. It is of no use on the
     * ports between voters.
     */
    String nodeDigest() {
      return "node:" + HexFormat.of().formatHex(sign("client port", new byte[0]));
    }

    byte[] sign(String purpose, byte[] challenge) {
      try {
        Mac mac = Mac.getInstance(MAC);
        mac.init(key);
        mac.update((purpose + "\n").getBytes(UTF_8));
        return mac.doFinal(challenge);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("Every JVM has " + MAC, e);
      }
    }
  }

  boolean isPresent() {
    return !credentials.isEmpty();
  }

  Credential own() {
    return credentials.get(0);
  }
}
