package dev.odradek.server.security;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_SASL_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.SASL_AUTHENTICATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_SASL_MECHANISM;
import static dev.odradek.server.config.SecurityConfigKeys.CONNECTION_FAILED_AUTHENTICATION_DELAY_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.security.sasl.AuthenticationException;
import dev.odradek.server.security.sasl.SaslServerMechanism;
import dev.odradek.server.security.tls.SslPrincipalMapper;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The authentication state of one connection, and its principal. It drives the SASL exchange, takes
 * the principal from the certificate on an SSL listener, and decides which APIs the connection may
 * use at present. Only the connection's event loop calls it.
 *
 * <p>A SASL authentication goes like this:
 *
 * <ol>
 *   <li>SaslHandshake names a mechanism, and {@link #handshake} creates its {@link
 *       SaslServerMechanism}.
 *   <li>Each SaslAuthenticate carries one client message, which {@link #authenticate} passes to the
 *       mechanism. PLAIN and OAUTHBEARER need one message, and SCRAM two: see {@code
 *       ScramSaslServer}. The mechanism runs off the event loop, because it may hash a password or
 *       fetch keys. The connection decodes no further request meanwhile.
 *   <li>When the mechanism names a principal, the session begins. It expires after {@code
 *       connections.max.reauth.ms} or with the client's token, whichever is first, or else never.
 * </ol>
 *
 * <p>The transitions are:
 *
 * <pre>
 * UNAUTHENTICATED -> AUTHENTICATING  SaslHandshake
 * UNAUTHENTICATED -> AUTHENTICATED   the TLS handshake, on a listener without SASL
 * AUTHENTICATING  -> AUTHENTICATED   the mechanism has accepted the client
 * AUTHENTICATED   -> AUTHENTICATING  SaslHandshake, if the session has a lifetime (KIP-368)
 * any             -> FAILED          final: the connection is closed
 * </pre>
 *
 * <p>A connection to a PLAINTEXT listener starts as AUTHENTICATED, with the principal ANONYMOUS. A
 * re-authentication has to keep both the mechanism and the principal. An expired session is noticed
 * at the next request that is not SASL, which closes the connection.
 */
public final class SaslServerAuthenticator {
  public static final String ANONYMOUS = "ANONYMOUS";
  private static final long NEVER = Long.MAX_VALUE;

  private enum State {
    UNAUTHENTICATED,
    AUTHENTICATING,
    AUTHENTICATED,
    FAILED
  }

  /**
   * The result of a SaslHandshake or SaslAuthenticate request.
   *
   * @param closeReason why the connection has to be closed, or null if it stays open. It is for the
   *     broker's log, and is not sent to the client
   * @param sessionLifetimeMs how long the new session lasts, or 0 if there is none or it never
   *     expires
   */
  public record Outcome(
      ErrorCode error, @Nullable String closeReason, String serverMessage, long sessionLifetimeMs) {
    private static Outcome of(ErrorCode error) {
      return new Outcome(error, null, "", 0);
    }
  }

  private final ListenerSecurity listenerSecurity;
  private final AuthenticationTimer timer;
  private State state;
  private String principalName = ANONYMOUS;
  private String mechanismName = "";
  private @Nullable SaslServerMechanism saslServer;
  private boolean usesRawMessages;
  private boolean hasEverAuthenticated;
  private long sessionExpiryMs = NEVER;
  private Clock.@Nullable Timer failureDelayTimer;
  private volatile boolean isClosed;

  public SaslServerAuthenticator(ListenerSecurity listenerSecurity) {
    this.listenerSecurity = listenerSecurity;
    timer = new AuthenticationTimer(listenerSecurity.clock);
    hasEverAuthenticated =
        listenerSecurity.sslFactory() == null && listenerSecurity.mechanisms.isEmpty();
    state = hasEverAuthenticated ? State.AUTHENTICATED : State.UNAUTHENTICATED;
  }

  public String principalName() {
    return principalName;
  }

  public AuthenticationTimer timer() {
    return timer;
  }

  public boolean isAuthenticated() {
    return state == State.AUTHENTICATED;
  }

  /** Returns true once the client has authenticated, even while it re-authenticates. */
  public boolean hasEverAuthenticated() {
    return hasEverAuthenticated;
  }

  /**
   * Returns true if the next frame is a raw SASL message with no request header, as after
   * SaslHandshake v0.
   */
  public boolean expectsRawMessage() {
    return state == State.AUTHENTICATING && usesRawMessages;
  }

  public List<String> enabledMechanisms() {
    return List.copyOf(listenerSecurity.mechanisms.keySet());
  }

  /**
   * Takes the principal from a completed TLS handshake, unless the listener has SASL. Returns why
   * the client is rejected, or null if it is not.
   *
   * @param subject the subject of the client's certificate, if it presented one
   */
  public @Nullable String onTlsHandshake(@Nullable String subject) {
    SslPrincipalMapper principalMapper = listenerSecurity.principalMapper();
    if (principalMapper == null || hasEverAuthenticated) {
      return null;
    }
    Optional<String> name =
        subject == null ? Optional.of(ANONYMOUS) : principalMapper.principalNameOf(subject);
    name.ifPresent(this::becomeAuthenticated);
    return name.isPresent()
        ? null
        : "no rule in ssl.principal.mapping.rules is for its certificate, " + quote(subject);
  }

  private void becomeAuthenticated(String name) {
    principalName = name;
    state = State.AUTHENTICATED;
    hasEverAuthenticated = true;
  }

  /**
   * Returns why a request of this API has to close the connection, or null if it is allowed in the
   * current state.
   */
  public @Nullable String reasonToReject(@Nullable ApiKey key) {
    boolean isSasl = key == ApiKey.SASL_HANDSHAKE || key == ApiKey.SASL_AUTHENTICATE;
    return switch (state) {
      case AUTHENTICATED ->
          isSasl
                  || sessionExpiryMs == NEVER
                  || listenerSecurity.clock.monotonicMs() < sessionExpiryMs
              ? null
              : "the login of " + quote(principalName) + " has expired";
      case UNAUTHENTICATED, AUTHENTICATING ->
          isSasl || (key == ApiKey.API_VERSIONS && state == State.UNAUTHENTICATED)
              ? null
              : "it has not logged in. Give the client the security.protocol and a sasl.mechanism of the listener "
                  + listenerSecurity.listener();
      case FAILED -> "its login has failed";
    };
  }

  /**
   * Serves a SaslHandshake, which begins an authentication or a re-authentication.
   *
   * @param isRaw whether the client's messages follow as raw frames, and not in SaslAuthenticate
   */
  public Outcome handshake(String mechanism, boolean isRaw) {
    if (state == State.AUTHENTICATED && sessionExpiryMs == NEVER) {
      return Outcome.of(ILLEGAL_SASL_STATE);
    }
    if (state == State.AUTHENTICATING
        || (state == State.AUTHENTICATED && !mechanism.equals(mechanismName))) {
      return failNow(ILLEGAL_SASL_STATE, "it began another login with " + quote(mechanism));
    }
    EnabledMechanism enabled = listenerSecurity.mechanisms.get(mechanism);
    if (enabled == null) {
      return failNow(
          UNSUPPORTED_SASL_MECHANISM,
          "it asks for "
              + quote(mechanism)
              + ", and sasl.enabled.mechanisms has "
              + enabledMechanisms());
    }
    state = State.AUTHENTICATING;
    mechanismName = mechanism;
    saslServer = enabled.serverFactory().get();
    usesRawMessages = isRaw;
    return Outcome.of(NONE);
  }

  /**
   * Passes one client message to the mechanism, off the event loop. The state is updated on {@code
   * loop}, and no other request may be decoded until the result is complete.
   */
  public CompletableFuture<Outcome> authenticate(byte[] message, Executor loop) {
    if (state != State.AUTHENTICATING) {
      return completedFuture(
          state == State.AUTHENTICATED
              ? Outcome.of(ILLEGAL_SASL_STATE)
              : failNow(ILLEGAL_SASL_STATE, "it sent no SaslHandshake"));
    }
    SaslServerMechanism server = requireNonNull(saslServer);
    EnabledMechanism mechanism = requireNonNull(listenerSecurity.mechanisms.get(mechanismName));
    var outcome = new CompletableFuture<Outcome>();
    Executor threads =
        hasEverAuthenticated
            ? listenerSecurity.reauthenticationThread
            : timer.excluding(mechanism.threads());
    threads.execute(
        () -> {
          try {
            if (!isClosed) {
              SaslServerMechanism.Step step = server.evaluateResponse(new String(message, UTF_8));
              loop.execute(() -> applyStep(step, mechanism, outcome));
            }
          } catch (AuthenticationException e) {
            loop.execute(() -> failAfterDelay(requireNonNull(e.getMessage()), outcome));
          } catch (RuntimeException e) { // The exception's message may quote the client's secret.
            loop.execute(
                () -> failAfterDelay("its message caused " + e.getClass().getName(), outcome));
          }
        });
    return outcome;
  }

  private void applyStep(
      SaslServerMechanism.Step step,
      EnabledMechanism mechanism,
      CompletableFuture<Outcome> outcome) {
    String provenName = step.principalName();
    if (provenName == null) {
      outcome.complete(new Outcome(NONE, null, step.serverMessage(), 0));
    } else if (hasEverAuthenticated && !provenName.equals(principalName)) {
      failAfterDelay(
          "the connection of " + quote(principalName) + " cannot pass to " + quote(provenName),
          outcome);
    } else {
      long lifetimeMs =
          Math.min(
              mechanism.sessionLifetimeMs() == 0 ? NEVER : mechanism.sessionLifetimeMs(),
              step.expiryMs() == NEVER
                  ? NEVER
                  : Math.max(1, step.expiryMs() - listenerSecurity.clock.clientWallMs()));
      boolean neverExpires = lifetimeMs > NEVER / 2;
      sessionExpiryMs = neverExpires ? NEVER : listenerSecurity.clock.monotonicMs() + lifetimeMs;
      saslServer = null;
      becomeAuthenticated(provenName);
      outcome.complete(
          new Outcome(NONE, null, step.serverMessage(), neverExpires ? 0 : lifetimeMs));
    }
  }

  /**
   * Fails the authentication, and delays the response by {@code
   * connection.failed.authentication.delay.ms} to slow down the guessing of passwords.
   */
  private void failAfterDelay(String reason, CompletableFuture<Outcome> outcome) {
    Outcome failure =
        failNow(SASL_AUTHENTICATION_FAILED, "its " + mechanismName + " login failed: " + reason);
    long delayMs = listenerSecurity.config.get(CONNECTION_FAILED_AUTHENTICATION_DELAY_MS);
    if (delayMs == 0 || isClosed) {
      outcome.complete(failure);
    } else {
      failureDelayTimer = listenerSecurity.clock.schedule(delayMs, () -> outcome.complete(failure));
    }
  }

  private Outcome failNow(ErrorCode error, String reason) {
    state = State.FAILED;
    return new Outcome(error, reason, "", 0);
  }

  /**
   * Reports that the connection has closed, so that work that is still queued for it is skipped.
   */
  public void close() {
    isClosed = true;
    if (failureDelayTimer != null) {
      failureDelayTimer.cancel();
    }
  }
}
