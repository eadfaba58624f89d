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
 * The server's side of one SCRAM login (RFC 5802), for SCRAM-SHA-256 and SCRAM-SHA-512, without
 * channel binding.
 *
 * <p>The client proves that it knows the password without sending it, and the broker stores nothing
 * that is enough to log in. A stored credential has a salt, an iteration count and two keys:
 *
 * <pre>
 * SaltedPassword = PBKDF2(password, salt, iterations)
 * ClientKey      = HMAC(SaltedPassword, "Client Key")   never stored
 * StoredKey      = H(ClientKey)
 * ServerKey      = HMAC(SaltedPassword, "Server Key")
 * </pre>
 *
 * <p>After the SaslHandshake, the exchange takes two SaslAuthenticate requests:
 *
 * <pre>
 * client-first   n,,n=user,r=clientNonce
 * server-first   r=clientNonce+serverNonce,s=salt,i=iterations
 * client-final   c=base64("n,,"),r=clientNonce+serverNonce,p=ClientProof
 * server-final   v=HMAC(ServerKey, AuthMessage)
 * </pre>
 *
 * <p>The AuthMessage is the first three messages, without the leading GS2 header and the proof. The
 * ClientProof is {@code ClientKey XOR HMAC(StoredKey, AuthMessage)}. The broker undoes the XOR,
 * hashes the result and compares it with the StoredKey. The AuthMessage includes the broker's fresh
 * nonce, so a recorded proof cannot be replayed. The last message proves to the client that the
 * broker has its credential. Only the client computes the slow PBKDF2.
 *
 * <p>An unknown user is challenged with a decoy credential, whose salt is the same at every
 * attempt, and fails at the proof just as a wrong password does. So the exchange does not reveal
 * which users exist, as long as they have the default iteration count, as the decoy has.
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

  /** What the broker sent in server-first, or null until client-first has arrived. */
  private @Nullable Challenge challenge;

  /**
   * Creates the server for one login.
   *
   * @param credentials gives a user's credential, or a decoy if the user has none
   */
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
    // The proof covers the GS2 header of client-first only through this copy of it.
    if (!clientFinal
        .group(2)
        .equals(Base64.getEncoder().encodeToString(sent.gs2Header.getBytes(UTF_8)))) {
      throw new AuthenticationException(
          "its channel binding is not the header of its first message");
    }
    // Only the end is compared, because librdkafka before 2.6.1 puts its own nonce in front a
    // second time.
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
