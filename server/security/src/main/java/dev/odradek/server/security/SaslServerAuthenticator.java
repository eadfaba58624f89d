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
 * Who is at the other end of one connection.
 *
 * <p>With SASL it goes from OUT to TALKING by a handshake, from there to IN by a proof, and back to
 * TALKING by another handshake if the login has a lifetime. Any failure leads to REFUSED, which is
 * final. Without SASL it is IN as soon as TLS, if there is any, is set up.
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
   * What came of a SASL request.
   *
   * @param closeReason why the connection has to end, if it has to
   * @param sessionLifetimeMs how long the login lasts, or 0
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

  /** Whether it has ever been in. */
  public boolean hasEverAuthenticated() {
    return hasEverAuthenticated;
  }

  /** After SaslHandshake v0, a frame holds a mechanism's message and nothing else. */
  public boolean expectsRawMessage() {
    return state == State.AUTHENTICATING && usesRawMessages;
  }

  public List<String> enabledMechanisms() {
    return List.copyOf(listenerSecurity.mechanisms.keySet());
  }

  /**
   * Takes the subject of the client's certificate, if it showed one. Returns why it is refused, if
   * it is.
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

  /** Why a request of this API has to end the connection, if it has to. */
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

  /** It completes on the loop. No other request may be looked at until then. */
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
          } catch (RuntimeException e) { // Its message may quote what the client sent.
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
                  : Math.max(1, step.expiryMs() - listenerSecurity.clock.wallMs()));
      boolean neverExpires = lifetimeMs > NEVER / 2;
      sessionExpiryMs = neverExpires ? NEVER : listenerSecurity.clock.monotonicMs() + lifetimeMs;
      saslServer = null;
      becomeAuthenticated(provenName);
      outcome.complete(
          new Outcome(NONE, null, step.serverMessage(), neverExpires ? 0 : lifetimeMs));
    }
  }

  /** The answer waits a little, which slows down a client that guesses. */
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

  /** The connection has ended. */
  public void close() {
    isClosed = true;
    if (failureDelayTimer != null) {
      failureDelayTimer.cancel();
    }
  }
}
