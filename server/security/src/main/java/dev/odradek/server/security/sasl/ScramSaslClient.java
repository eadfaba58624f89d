package dev.odradek.server.security.sasl;

import dev.odradek.metadata.security.ScramMechanism;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of SCRAM (RFC 5802). {@link ScramSaslServer} describes the exchange. The client
 * verifies the server's signature too, so a server that lacks the user's credential cannot pose as
 * a broker.
 */
public final class ScramSaslClient implements SaslClientMechanism {
  private static final Pattern SERVER_FIRST =
      Pattern.compile("r=([^,]+),s=([\\w+/]+=*),i=(\\d{4,5})");

  private final ScramMechanism scram;
  private final String password;
  private final String nonce = UUID.randomUUID().toString();
  private final String clientFirstBare;
  private boolean hasSentClientFirst;
  private @Nullable String expectedServerFinal;

  public ScramSaslClient(ScramMechanism scram, String user, String password) {
    this.scram = scram;
    this.password = password;
    clientFirstBare = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
  }

  @Override
  public @Nullable String evaluateChallenge(String serverMessage) throws AuthenticationException {
    if (!hasSentClientFirst) {
      hasSentClientFirst = true;
      return "n,," + clientFirstBare;
    }
    if (expectedServerFinal == null) {
      return clientFinal(serverMessage);
    }
    if (!serverMessage.equals(expectedServerFinal)) {
      throw new AuthenticationException("the other side does not have this user's credential");
    }
    return null;
  }

  private String clientFinal(String serverMessage) throws AuthenticationException {
    Matcher serverFirst = SERVER_FIRST.matcher(serverMessage);
    if (!serverFirst.matches()
        || !serverFirst.group(1).startsWith(nonce)
        || Integer.parseInt(serverFirst.group(3)) < ScramMechanism.MIN_ITERATIONS) {
      throw AuthenticationException.malformed();
    }
    byte[] saltedPassword =
        scram.saltedPassword(
            password,
            Base64.getDecoder().decode(serverFirst.group(2)),
            Integer.parseInt(serverFirst.group(3)));
    String clientFinalWithoutProof = "c=biws,r=" + serverFirst.group(1);
    String authMessage = clientFirstBare + "," + serverMessage + "," + clientFinalWithoutProof;
    byte[] clientKey = scram.clientKey(saltedPassword);
    Base64.Encoder base64 = Base64.getEncoder();
    expectedServerFinal =
        "v=" + base64.encodeToString(scram.hmac(scram.serverKey(saltedPassword), authMessage));
    return clientFinalWithoutProof
        + ",p="
        + base64.encodeToString(
            scram.xorWithClientSignature(clientKey, scram.hash(clientKey), authMessage));
  }
}
