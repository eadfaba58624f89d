package dev.odradek.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.security.ScramCredential;
import java.util.Base64;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * SCRAM (RFC 5802), without channel binding: a challenge, and a proof that the password is known.
 */
public final class ScramSaslServer implements SaslServerMechanism {
  private static final int MAX_MESSAGE_LENGTH = 4096;
  private static final Pattern CLIENT_FIRST =
      Pattern.compile("[ny],(?:a=([^,]+))?,(n=([^,]+),r=([!-~&&[^,]]+)(?:,.*)?)");
  private static final Pattern CLIENT_FINAL =
      Pattern.compile("(c=([^,]+),r=([^,]+)(?:,.*)?),p=([^,]+)");
  private static final Pattern BAD_ESCAPE = Pattern.compile("=(?!2C|3D)");

  private record Challenge(
      String user,
      ScramCredential credential,
      String gs2Header,
      String nonce,
      String authMessagePrefix) {}

  private final Function<String, ScramCredential> credentials;
  private @Nullable Challenge challenge;

  /** For a user who does not exist, {@code credentials} gives a decoy. */
  public ScramSaslServer(Function<String, ScramCredential> credentials) {
    this.credentials = credentials;
  }

  @Override
  public Step evaluateResponse(String message) throws AuthenticationException {
    Matcher parts = (challenge == null ? CLIENT_FIRST : CLIENT_FINAL).matcher(message);
    if (message.length() > MAX_MESSAGE_LENGTH || !parts.matches()) {
      throw AuthenticationException.malformed();
    }
    return challenge == null ? challenge(parts) : verifyProof(parts, challenge);
  }

  private Step challenge(Matcher clientFirst) throws AuthenticationException {
    String name = clientFirst.group(3);
    if (BAD_ESCAPE.matcher(name).find()
        || !name.equals(requireNonNullElse(clientFirst.group(1), name))) {
      throw AuthenticationException.malformed();
    }
    String user = name.replace("=2C", ",").replace("=3D", "=");
    ScramCredential credential = credentials.apply(user);
    String nonce = clientFirst.group(4) + UUID.randomUUID();
    String serverFirst =
        "r="
            + nonce
            + ",s="
            + Base64.getEncoder().encodeToString(credential.salt())
            + ",i="
            + credential.iterations();
    String gs2Header = clientFirst.group().substring(0, clientFirst.start(2));
    challenge =
        new Challenge(
            user, credential, gs2Header, nonce, clientFirst.group(2) + "," + serverFirst + ",");
    return new Step(serverFirst, null);
  }

  private static Step verifyProof(Matcher clientFinal, Challenge sent)
      throws AuthenticationException {
    // The proof covers the first message's header only through this copy of it.
    if (!clientFinal
        .group(2)
        .equals(Base64.getEncoder().encodeToString(sent.gs2Header.getBytes(UTF_8)))) {
      throw new AuthenticationException(
          "its channel binding is not the header of its first message");
    }
    // Before 2.6.1, librdkafka puts its own part in front once more.
    if (!clientFinal.group(3).endsWith(sent.nonce)) {
      throw new AuthenticationException("its nonce is not that of this login");
    }
    String authMessage = sent.authMessagePrefix + clientFinal.group(1);
    try {
      if (!sent.credential.matchesProof(
          Base64.getDecoder().decode(clientFinal.group(4)), authMessage)) {
        throw AuthenticationException.wrongPassword(sent.user);
      }
    } catch (IllegalArgumentException e) {
      throw AuthenticationException.malformed();
    }
    return new Step(
        "v=" + Base64.getEncoder().encodeToString(sent.credential.serverSignature(authMessage)),
        sent.user);
  }
}
