package dev.odradek.server.security;

import static dev.odradek.server.settings.SecurityConfigKeys.CONNECTION_FAILED_AUTHENTICATION_DELAY_MS;
import static dev.odradek.server.settings.SecurityConfigKeys.HTTP_ALLOW_PLAINTEXT_PASSWORDS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.server.security.sasl.Candidate;
import dev.odradek.server.security.sasl.Examiner;
import dev.odradek.server.security.sasl.LoginRefused;
import dev.odradek.server.security.sasl.Plain;
import dev.odradek.server.security.sasl.ScramCandidate;
import dev.odradek.server.security.tls.SubjectRules;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets in, over HTTP, those whom a listener would: by their password, their token or their
 * certificate.
 *
 * @param canBeOverheard whether the request has crossed a network without TLS
 */
public record HttpLogin(Door door, boolean canBeOverheard) {
  /**
   * SCRAM never sends a password, but Basic authentication does. So where that can be overheard,
   * only the mechanisms count whose clients send their secret as it is anyway.
   */
  private Map<String, Mechanism> mechanisms() {
    Map<String, Mechanism> usable = new LinkedHashMap<>(door.mechanisms);
    if (canBeOverheard && !door.settings.get(HTTP_ALLOW_PLAINTEXT_PASSWORDS)) {
      usable.values().removeIf(Mechanism::isForStoredUsers);
    }
    return usable;
  }

  /** Whether the listener has logins, but none that is safe for this request. */
  public boolean needsTls() {
    return !door.mechanisms.isEmpty() && mechanisms().isEmpty();
  }

  public boolean readsAuthorization() {
    return !door.mechanisms.isEmpty();
  }

  public static boolean hasToken(String authorization) {
    return authorization.strip().regionMatches(true, 0, "Bearer ", 0, "Bearer ".length());
  }

  /**
   * Gives the user. It is slow on purpose.
   *
   * @param authorization the header, if there is one
   * @param subject that of the client's certificate, if it showed one
   */
  public String userOf(@Nullable String authorization, @Nullable String subject)
      throws LoginRefused {
    if (door.mechanisms.isEmpty()) {
      SubjectRules rules = door.subjects();
      return rules == null || subject == null
          ? Login.ANONYMOUS
          : rules
              .userOf(subject)
              .orElseThrow(
                  () ->
                      new LoginRefused(
                          "no rule in ssl.principal.mapping.rules is for its certificate"));
    }
    String[] header = requireNonNullElse(authorization, "").strip().split(" +", 2);
    LoginRefused refusal =
        new LoginRefused("it gave no login that the listener " + door.listener() + " takes");
    for (Map.Entry<String, Mechanism> mechanism : mechanisms().entrySet()) {
      Candidate candidate =
          header.length < 2 ? null : candidate(mechanism.getKey(), header[0], header[1]);
      try {
        if (candidate != null) {
          return converse(candidate, mechanism.getValue().examiners().get());
        }
      } catch (LoginRefused e) {
        refusal = e; // The user may have a credential for another mechanism.
      }
    }
    throw refusal;
  }

  private static @Nullable Candidate candidate(String mechanism, String scheme, String proof)
      throws LoginRefused {
    if (mechanism.equals("OAUTHBEARER")) {
      return scheme.equalsIgnoreCase("Bearer")
          ? Candidate.saying("n,,\1auth=Bearer " + proof + "\1\1")
          : null;
    }
    if (!scheme.equalsIgnoreCase("Basic")) {
      return null;
    }
    String[] parts;
    try {
      parts = new String(Base64.getDecoder().decode(proof), UTF_8).split(":", 2);
    } catch (IllegalArgumentException e) {
      throw new LoginRefused("its Authorization header is not Base64");
    }
    if (parts.length < 2 || parts[1].isEmpty()) {
      throw new LoginRefused("it gave no password");
    }
    return mechanism.equals("PLAIN")
        ? Plain.candidate(parts[0], parts[1])
        : new ScramCandidate(Door.scram(mechanism), parts[0], parts[1]);
  }

  private static String converse(Candidate candidate, Examiner examiner) throws LoginRefused {
    var turn = new Examiner.Turn("", null, 0);
    while (turn.user() == null) {
      turn = examiner.answer(requireNonNull(candidate.next(turn.reply())));
    }
    return turn.user();
  }

  /** For the header WWW-Authenticate. */
  public String challenge() {
    return mechanisms().keySet().equals(Set.of("OAUTHBEARER"))
        ? "Bearer"
        : "Basic realm=\"Odradek\", charset=\"UTF-8\"";
  }

  public long refusalDelayMs() {
    return door.settings.get(CONNECTION_FAILED_AUTHENTICATION_DELAY_MS);
  }
}
