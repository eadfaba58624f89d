package dev.odradek.server.security;

import static dev.odradek.server.settings.SecurityConfigKeys.CONNECTIONS_MAX_LOGIN_MS;
import static dev.odradek.server.settings.SecurityConfigKeys.CONNECTIONS_MAX_REAUTH_MS;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_SERVER_MAX_RECEIVE_SIZE;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.platform.Clock;
import dev.odradek.server.security.sasl.Bearer;
import dev.odradek.server.security.sasl.Jaas;
import dev.odradek.server.security.sasl.Plain;
import dev.odradek.server.security.sasl.ScramExaminer;
import dev.odradek.server.security.tls.SubjectRules;
import dev.odradek.server.security.tls.Tls;
import dev.odradek.server.settings.Listener;
import dev.odradek.server.settings.SecurityProtocol;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What one listener asks of those who connect. */
public final class Door {
  private static final String USER_OPTION = "user_";

  /**
   * What all of a broker's doors have in common. Tokens have a thread apart, as an issuer may be
   * slow. So have those who renew a login, whom no flood of strangers may hold up.
   */
  record Shared(
      StoredUsers users,
      Executor threads,
      Executor tokenThread,
      Executor renewalThread,
      Clock clock) {}

  final Map<String, Mechanism> mechanisms = new LinkedHashMap<>();
  final Set<Scram> scrams = new HashSet<>();
  final Config settings;
  final Clock clock;
  final Executor renewalThread;
  private final String listener;
  private final Executor threads;
  private final @Nullable Tls tls;
  private final @Nullable SubjectRules subjects;

  /** Throws {@link InvalidSettingException} if it cannot ask for all that the settings say. */
  Door(Listener listener, Config broker, Shared shared) {
    this.listener = listener.bound().listener();
    settings = broker.forListener(this.listener);
    clock = shared.clock;
    renewalThread = shared.renewalThread;
    threads = shared.threads;
    SecurityProtocol protocol = listener.protocol();
    if (protocol.hasSasl()) {
      List<String> names = settings.get(SASL_ENABLED_MECHANISMS);
      if (names.isEmpty() || names.contains("GSSAPI")) {
        throw settings.invalid(
            SASL_ENABLED_MECHANISMS,
            (names.isEmpty() ? "is not set, which in Kafka means" : "has")
                + " GSSAPI, but Odradek does not offer Kerberos. Choose from PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER.");
      }
      names.stream().filter(name -> name.startsWith("SCRAM")).map(Door::scram).forEach(scrams::add);
      shared.users.noteOffered(scrams);
      names.forEach(name -> mechanisms.put(name, mechanism(name, shared)));
    }
    tls = protocol.hasTls() ? new Tls(this.listener, protocol.hasSasl(), settings) : null;
    subjects = protocol == SecurityProtocol.SSL ? new SubjectRules(settings) : null;
  }

  private Mechanism mechanism(String name, Shared shared) {
    Config own = settings.forMechanism(name);
    Optional<Map<String, String>> options = optionsFor(name);
    long lifetimeMs = own.get(CONNECTIONS_MAX_REAUTH_MS);
    if (name.equals("OAUTHBEARER")) {
      var bearer = new Bearer(own, clock);
      return new Mechanism(() -> bearer, shared.tokenThread, lifetimeMs, false);
    }
    if (name.equals("PLAIN")) {
      Plain plain =
          options
              .map(entry -> Plain.among(usersIn(entry)))
              .orElseGet(
                  () -> new Plain((user, password) -> shared.users.fits(user, password, scrams)));
      return new Mechanism(() -> plain, threads, lifetimeMs, options.isEmpty());
    }
    return new Mechanism(
        () -> new ScramExaminer(user -> shared.users.credentialOrDecoy(user, scram(name))),
        threads,
        lifetimeMs,
        true);
  }

  static Scram scram(String mechanism) {
    return mechanism.equals(Scram.SHA_256.title()) ? Scram.SHA_256 : Scram.SHA_512;
  }

  Optional<Map<String, String>> optionsFor(String mechanism) {
    return Jaas.optionsFor(listener, mechanism, settings.forMechanism(mechanism));
  }

  private static Map<String, String> usersIn(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> option.getKey().startsWith(USER_OPTION))
        .collect(
            toMap(option -> option.getKey().substring(USER_OPTION.length()), Map.Entry::getValue));
  }

  public String listener() {
    return listener;
  }

  public @Nullable Tls tls() {
    return tls;
  }

  public Executor threads() {
    return threads;
  }

  @Nullable SubjectRules subjects() {
    return subjects;
  }

  public long loginDeadlineMs() {
    return settings.get(CONNECTIONS_MAX_LOGIN_MS);
  }

  public int maxLoginFrameBytes() {
    return settings.get(SASL_SERVER_MAX_RECEIVE_SIZE);
  }
}
