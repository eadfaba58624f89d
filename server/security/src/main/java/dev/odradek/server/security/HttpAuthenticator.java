package dev.odradek.server.security;

import static dev.odradek.server.config.SecurityConfigKeys.CONNECTION_FAILED_AUTHENTICATION_DELAY_MS;
import static dev.odradek.server.config.SecurityConfigKeys.HTTP_ALLOW_PLAINTEXT_PASSWORDS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.server.security.sasl.AuthenticationException;
import dev.odradek.server.security.sasl.PlainSaslServer;
import dev.odradek.server.security.sasl.SaslClientMechanism;
import dev.odradek.server.security.sasl.SaslServerMechanism;
import dev.odradek.server.security.sasl.ScramSaslClient;
import dev.odradek.server.security.tls.SslPrincipalMapper;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates an HTTP request as a listener would authenticate a Kafka client: by password, OAuth
 * token or client certificate. A password or token is checked by running both sides of the
 * listener's own SASL mechanisms, so the two cannot accept different credentials.
 *
 * @param isUnencryptedRemote whether the request has crossed a network without TLS
 */
public record HttpAuthenticator(ListenerSecurity listenerSecurity, boolean isUnencryptedRemote) {
  /**
   * Returns the mechanisms that may be used for this request. SCRAM never sends a password, but
   * Basic authentication does. So on an unencrypted remote connection the mechanisms that use SCRAM
   * credentials are left out, unless {@code http.allow.plaintext.passwords} is set.
   */
  private Map<String, EnabledMechanism> usableMechanisms() {
    Map<String, EnabledMechanism> usable = new LinkedHashMap<>(listenerSecurity.mechanisms);
    if (isUnencryptedRemote && !listenerSecurity.config.get(HTTP_ALLOW_PLAINTEXT_PASSWORDS)) {
      usable.values().removeIf(EnabledMechanism::usesScramCredentials);
    }
    return usable;
  }

  /** Returns true if the listener has SASL mechanisms, but none that is safe for this request. */
  public boolean needsTls() {
    return !listenerSecurity.mechanisms.isEmpty() && usableMechanisms().isEmpty();
  }

  public boolean readsAuthorization() {
    return !listenerSecurity.mechanisms.isEmpty();
  }

  public static boolean hasToken(String authorization) {
    return authorization.strip().regionMatches(true, 0, "Bearer ", 0, "Bearer ".length());
  }

  /**
   * Returns the principal's name. Checking a password is slow by design, so an event loop must not
   * call it.
   *
   * @param authorization the Authorization header, if there is one
   * @param subject the subject of the client's certificate, if it presented one
   */
  public String authenticate(@Nullable String authorization, @Nullable String subject)
      throws AuthenticationException {
    if (listenerSecurity.mechanisms.isEmpty()) {
      SslPrincipalMapper principalMapper = listenerSecurity.principalMapper();
      return principalMapper == null || subject == null
          ? SaslServerAuthenticator.ANONYMOUS
          : principalMapper
              .principalNameOf(subject)
              .orElseThrow(
                  () ->
                      new AuthenticationException(
                          "no rule in ssl.principal.mapping.rules is for its certificate"));
    }
    String[] header = requireNonNullElse(authorization, "").strip().split(" +", 2);
    AuthenticationException failure =
        new AuthenticationException(
            "it gave no login that the listener " + listenerSecurity.listener() + " takes");
    for (Map.Entry<String, EnabledMechanism> mechanism : usableMechanisms().entrySet()) {
      SaslClientMechanism saslClient =
          header.length < 2 ? null : saslClientFor(mechanism.getKey(), header[0], header[1]);
      try {
        if (saslClient != null) {
          return exchangeMessages(saslClient, mechanism.getValue().serverFactory().get());
        }
      } catch (AuthenticationException e) {
        failure = e; // The user may have a credential for another mechanism.
      }
    }
    throw failure;
  }

  private static @Nullable SaslClientMechanism saslClientFor(
      String mechanism, String scheme, String credentials) throws AuthenticationException {
    if (mechanism.equals("OAUTHBEARER")) {
      return scheme.equalsIgnoreCase("Bearer")
          ? SaslClientMechanism.singleMessage("n,,\1auth=Bearer " + credentials + "\1\1")
          : null;
    }
    if (!scheme.equalsIgnoreCase("Basic")) {
      return null;
    }
    String[] parts;
    try {
      parts = new String(Base64.getDecoder().decode(credentials), UTF_8).split(":", 2);
    } catch (IllegalArgumentException e) {
      throw new AuthenticationException("its Authorization header is not Base64");
    }
    if (parts.length < 2 || parts[1].isEmpty()) {
      throw new AuthenticationException("it gave no password");
    }
    return mechanism.equals("PLAIN")
        ? PlainSaslServer.saslClient(parts[0], parts[1])
        : new ScramSaslClient(ListenerSecurity.scram(mechanism), parts[0], parts[1]);
  }

  private static String exchangeMessages(
      SaslClientMechanism saslClient, SaslServerMechanism saslServer)
      throws AuthenticationException {
    var step = new SaslServerMechanism.Step("", null, 0);
    while (step.principalName() == null) {
      step =
          saslServer.evaluateResponse(
              requireNonNull(saslClient.evaluateChallenge(step.serverMessage())));
    }
    return step.principalName();
  }

  /** Returns the value of the WWW-Authenticate header. */
  public String challenge() {
    return usableMechanisms().keySet().equals(Set.of("OAUTHBEARER"))
        ? "Bearer"
        : "Basic realm=\"Odradek\", charset=\"UTF-8\"";
  }

  public long failureDelayMs() {
    return listenerSecurity.config.get(CONNECTION_FAILED_AUTHENTICATION_DELAY_MS);
  }
}
