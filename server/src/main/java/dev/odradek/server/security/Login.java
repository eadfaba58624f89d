package dev.odradek.server.security;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_SASL_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.SASL_AUTHENTICATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_SASL_MECHANISM;
import static dev.odradek.server.settings.SecurityConfigKeys.CONNECTION_FAILED_AUTHENTICATION_DELAY_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.security.sasl.Examiner;
import dev.odradek.server.security.sasl.LoginRefused;
import dev.odradek.server.security.tls.SubjectRules;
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
public final class Login {
  public static final String ANONYMOUS = "ANONYMOUS";
  private static final long NEVER = Long.MAX_VALUE;

  private enum Phase {
    OUT,
    TALKING,
    IN,
    REFUSED
  }

  /**
   * What came of a SASL request.
   *
   * @param reason why the connection has to end, if it has to
   * @param lifetimeMs how long the login lasts, or 0
   */
  public record Outcome(ErrorCode error, @Nullable String reason, String reply, long lifetimeMs) {
    private static Outcome of(ErrorCode error) {
      return new Outcome(error, null, "", 0);
    }
  }

  private final Door door;
  private final LoginTimer timer;
  private Phase phase;
  private String user = ANONYMOUS;
  private String mechanismName = "";
  private @Nullable Examiner examiner;
  private boolean isBare;
  private boolean hasEntered;
  private long expiryMs = NEVER;
  private Clock.@Nullable Timer refusalTimer;
  private volatile boolean isAbandoned;

  public Login(Door door) {
    this.door = door;
    timer = new LoginTimer(door.clock);
    hasEntered = door.tls() == null && door.mechanisms.isEmpty();
    phase = hasEntered ? Phase.IN : Phase.OUT;
  }

  public String user() {
    return user;
  }

  public LoginTimer timer() {
    return timer;
  }

  public boolean isIn() {
    return phase == Phase.IN;
  }

  /** Whether it has ever been in. */
  public boolean hasEntered() {
    return hasEntered;
  }

  /** After SaslHandshake v0, a frame holds a mechanism's message and nothing else. */
  public boolean expectsBareMessage() {
    return phase == Phase.TALKING && isBare;
  }

  public List<String> mechanisms() {
    return List.copyOf(door.mechanisms.keySet());
  }

  /**
   * Takes the subject of the client's certificate, if it showed one. Returns why it is refused, if
   * it is.
   */
  public @Nullable String onTlsSetUp(@Nullable String subject) {
    SubjectRules rules = door.subjects();
    if (rules == null || hasEntered) {
      return null;
    }
    Optional<String> name = subject == null ? Optional.of(ANONYMOUS) : rules.userOf(subject);
    name.ifPresent(this::enter);
    return name.isPresent()
        ? null
        : "no rule in ssl.principal.mapping.rules is for its certificate, " + quote(subject);
  }

  private void enter(String name) {
    user = name;
    phase = Phase.IN;
    hasEntered = true;
  }

  /** Why a request of this API has to end the connection, if it has to. */
  public @Nullable String objectionTo(@Nullable ApiKey key) {
    boolean isSasl = key == ApiKey.SASL_HANDSHAKE || key == ApiKey.SASL_AUTHENTICATE;
    return switch (phase) {
      case IN ->
          isSasl || expiryMs == NEVER || door.clock.monotonicMs() < expiryMs
              ? null
              : "the login of " + quote(user) + " has expired";
      case OUT, TALKING ->
          isSasl || (key == ApiKey.API_VERSIONS && phase == Phase.OUT)
              ? null
              : "it has not logged in. Give the client the security.protocol and a sasl.mechanism of the listener "
                  + door.listener();
      case REFUSED -> "its login has failed";
    };
  }

  public Outcome begin(String mechanism, boolean hasBareMessages) {
    if (phase == Phase.IN && expiryMs == NEVER) {
      return Outcome.of(ILLEGAL_SASL_STATE);
    }
    if (phase == Phase.TALKING || (phase == Phase.IN && !mechanism.equals(mechanismName))) {
      return refuse(ILLEGAL_SASL_STATE, "it began another login with " + quote(mechanism));
    }
    Mechanism offered = door.mechanisms.get(mechanism);
    if (offered == null) {
      return refuse(
          UNSUPPORTED_SASL_MECHANISM,
          "it asks for " + quote(mechanism) + ", and sasl.enabled.mechanisms has " + mechanisms());
    }
    phase = Phase.TALKING;
    mechanismName = mechanism;
    examiner = offered.examiners().get();
    isBare = hasBareMessages;
    return Outcome.of(NONE);
  }

  /** It completes on the loop. No other request may be looked at until then. */
  public CompletableFuture<Outcome> proceed(byte[] message, Executor loop) {
    if (phase != Phase.TALKING) {
      return completedFuture(
          phase == Phase.IN
              ? Outcome.of(ILLEGAL_SASL_STATE)
              : refuse(ILLEGAL_SASL_STATE, "it sent no SaslHandshake"));
    }
    Examiner asking = requireNonNull(examiner);
    Mechanism mechanism = requireNonNull(door.mechanisms.get(mechanismName));
    var outcome = new CompletableFuture<Outcome>();
    Executor threads = hasEntered ? door.renewalThread : timer.excluding(mechanism.threads());
    threads.execute(
        () -> {
          try {
            if (!isAbandoned) {
              Examiner.Turn turn = asking.answer(new String(message, UTF_8));
              loop.execute(() -> take(turn, mechanism, outcome));
            }
          } catch (LoginRefused e) {
            loop.execute(() -> fail(requireNonNull(e.getMessage()), outcome));
          } catch (RuntimeException e) { // Its message may quote what the client sent.
            loop.execute(() -> fail("its message caused " + e.getClass().getName(), outcome));
          }
        });
    return outcome;
  }

  private void take(Examiner.Turn turn, Mechanism mechanism, CompletableFuture<Outcome> outcome) {
    String proven = turn.user();
    if (proven == null) {
      outcome.complete(new Outcome(NONE, null, turn.reply(), 0));
    } else if (hasEntered && !proven.equals(user)) {
      fail("the connection of " + quote(user) + " cannot pass to " + quote(proven), outcome);
    } else {
      long lifetimeMs =
          Math.min(
              mechanism.lifetimeMs() == 0 ? NEVER : mechanism.lifetimeMs(),
              turn.expiryMs() == NEVER
                  ? NEVER
                  : Math.max(1, turn.expiryMs() - door.clock.wallMs()));
      boolean isEndless = lifetimeMs > NEVER / 2;
      expiryMs = isEndless ? NEVER : door.clock.monotonicMs() + lifetimeMs;
      examiner = null;
      enter(proven);
      outcome.complete(new Outcome(NONE, null, turn.reply(), isEndless ? 0 : lifetimeMs));
    }
  }

  /** The answer waits a little, which slows down a client that guesses. */
  private void fail(String reason, CompletableFuture<Outcome> outcome) {
    Outcome refusal =
        refuse(SASL_AUTHENTICATION_FAILED, "its " + mechanismName + " login failed: " + reason);
    long delayMs = door.settings.get(CONNECTION_FAILED_AUTHENTICATION_DELAY_MS);
    if (delayMs == 0 || isAbandoned) {
      outcome.complete(refusal);
    } else {
      refusalTimer = door.clock.schedule(delayMs, () -> outcome.complete(refusal));
    }
  }

  private Outcome refuse(ErrorCode error, String reason) {
    phase = Phase.REFUSED;
    return new Outcome(error, reason, "", 0);
  }

  /** The connection has ended. */
  public void abandon() {
    isAbandoned = true;
    if (refusalTimer != null) {
      refusalTimer.cancel();
    }
  }
}
