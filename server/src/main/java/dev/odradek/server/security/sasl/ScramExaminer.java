package dev.odradek.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.access.Credential;
import java.util.Base64;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * SCRAM (RFC 5802), without channel binding: a challenge, and a proof that the password is known.
 */
public final class ScramExaminer implements Examiner {
  private static final int MAX_MESSAGE_LENGTH = 4096;
  private static final Pattern FIRST =
      Pattern.compile("[ny],(?:a=([^,]+))?,(n=([^,]+),r=([!-~&&[^,]]+)(?:,.*)?)");
  private static final Pattern FINAL = Pattern.compile("(c=([^,]+),r=([^,]+)(?:,.*)?),p=([^,]+)");
  private static final Pattern BAD_ESCAPE = Pattern.compile("=(?!2C|3D)");

  private record Challenge(
      String user, Credential credential, String header, String nonce, String transcript) {}

  private final Function<String, Credential> credentials;
  private @Nullable Challenge challenge;

  /** For a user who does not exist, {@code credentials} gives a decoy. */
  public ScramExaminer(Function<String, Credential> credentials) {
    this.credentials = credentials;
  }

  @Override
  public Turn answer(String message) throws LoginRefused {
    Matcher parts = (challenge == null ? FIRST : FINAL).matcher(message);
    if (message.length() > MAX_MESSAGE_LENGTH || !parts.matches()) {
      throw LoginRefused.malformed();
    }
    return challenge == null ? challenge(parts) : verify(parts, challenge);
  }

  private Turn challenge(Matcher first) throws LoginRefused {
    String name = first.group(3);
    if (BAD_ESCAPE.matcher(name).find() || !name.equals(requireNonNullElse(first.group(1), name))) {
      throw LoginRefused.malformed();
    }
    String user = name.replace("=2C", ",").replace("=3D", "=");
    Credential credential = credentials.apply(user);
    String nonce = first.group(4) + UUID.randomUUID();
    String reply =
        "r="
            + nonce
            + ",s="
            + Base64.getEncoder().encodeToString(credential.salt())
            + ",i="
            + credential.iterations();
    String header = first.group().substring(0, first.start(2));
    challenge = new Challenge(user, credential, header, nonce, first.group(2) + "," + reply + ",");
    return new Turn(reply, null);
  }

  private static Turn verify(Matcher last, Challenge asked) throws LoginRefused {
    // The proof covers the first message's header only through this copy of it.
    if (!last.group(2).equals(Base64.getEncoder().encodeToString(asked.header.getBytes(UTF_8)))) {
      throw new LoginRefused("its channel binding is not the header of its first message");
    }
    // Before 2.6.1, librdkafka puts its own part in front once more.
    if (!last.group(3).endsWith(asked.nonce)) {
      throw new LoginRefused("its nonce is not that of this login");
    }
    String transcript = asked.transcript + last.group(1);
    try {
      if (!asked.credential.fitsProof(Base64.getDecoder().decode(last.group(4)), transcript)) {
        throw LoginRefused.wrongPassword(asked.user);
      }
    } catch (IllegalArgumentException e) {
      throw LoginRefused.malformed();
    }
    return new Turn(
        "v=" + Base64.getEncoder().encodeToString(asked.credential.sign(transcript)), asked.user);
  }
}
