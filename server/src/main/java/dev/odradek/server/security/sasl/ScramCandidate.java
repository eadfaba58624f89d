package dev.odradek.server.security.sasl;

import dev.odradek.metadata.access.Scram;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The client's side of SCRAM, which also checks that the other side has the credential. */
public final class ScramCandidate implements Candidate {
  private static final Pattern CHALLENGE = Pattern.compile("r=([^,]+),s=([\\w+/]+=*),i=(\\d{4,5})");

  private final Scram scram;
  private final String password;
  private final String nonce = UUID.randomUUID().toString();
  private final String opening;
  private boolean hasOpened;
  private @Nullable String expectedSignature;

  public ScramCandidate(Scram scram, String user, String password) {
    this.scram = scram;
    this.password = password;
    opening = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
  }

  @Override
  public @Nullable String next(String reply) throws LoginRefused {
    if (!hasOpened) {
      hasOpened = true;
      return "n,," + opening;
    }
    if (expectedSignature == null) {
      return prove(reply);
    }
    if (!reply.equals(expectedSignature)) {
      throw new LoginRefused("the other side does not have this user's credential");
    }
    return null;
  }

  private String prove(String reply) throws LoginRefused {
    Matcher challenge = CHALLENGE.matcher(reply);
    if (!challenge.matches()
        || !challenge.group(1).startsWith(nonce)
        || Integer.parseInt(challenge.group(3)) < Scram.MIN_ITERATIONS) {
      throw LoginRefused.malformed();
    }
    byte[] salted =
        scram.saltedPassword(
            password,
            Base64.getDecoder().decode(challenge.group(2)),
            Integer.parseInt(challenge.group(3)));
    String claim = "c=biws,r=" + challenge.group(1);
    String transcript = opening + "," + reply + "," + claim;
    byte[] key = scram.clientKey(salted);
    Base64.Encoder base64 = Base64.getEncoder();
    expectedSignature =
        "v=" + base64.encodeToString(scram.hmac(scram.serverKey(salted), transcript));
    return claim + ",p=" + base64.encodeToString(scram.mask(key, scram.hash(key), transcript));
  }
}
