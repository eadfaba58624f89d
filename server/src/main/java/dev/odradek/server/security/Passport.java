package dev.odradek.server.security;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecurityConfigKeys.SASL_MECHANISM_INTER_BROKER_PROTOCOL;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.server.security.sasl.Candidate;
import dev.odradek.server.security.sasl.OwnToken;
import dev.odradek.server.security.sasl.Plain;
import dev.odradek.server.security.sasl.ScramCandidate;
import dev.odradek.server.security.tls.Tls;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How this broker gets in at the others.
 *
 * @param mechanism empty if the listener between brokers has no SASL
 */
public record Passport(@Nullable Tls tls, String mechanism, Supplier<Candidate> candidates) {
  /** Throws {@link InvalidSettingException} if it needs a login and the settings give none. */
  static Passport through(Door door) {
    if (door.mechanisms.isEmpty()) {
      return new Passport(door.tls(), "", () -> reply -> null);
    }
    String mechanism =
        requireNonNullElse(
                door.settings.find(SASL_MECHANISM_INTER_BROKER_PROTOCOL),
                door.mechanisms.keySet().iterator().next())
            .toUpperCase(Locale.ROOT);
    if (!door.mechanisms.containsKey(mechanism)) {
      throw door.settings.invalid(
          SASL_MECHANISM_INTER_BROKER_PROTOCOL,
          "is %s, but the listener %s has %s. Name one of those."
              .formatted(quote(mechanism), door.listener(), door.mechanisms.keySet()));
    }
    return new Passport(door.tls(), mechanism, candidates(door, mechanism));
  }

  private static Supplier<Candidate> candidates(Door door, String mechanism) {
    Map<String, String> options = door.optionsFor(mechanism).orElse(Map.of());
    if (mechanism.equals("OAUTHBEARER")) {
      return new OwnToken(door.settings.forMechanism(mechanism), options, door.clock)::candidate;
    }
    String user = options.getOrDefault("username", "");
    String password = options.getOrDefault("password", "");
    if (user.isEmpty() || password.isEmpty()) {
      throw new InvalidSettingException(
          "This broker cannot log in to the others. Put a username and a password in %s."
              .formatted(
                  ("listener.name." + door.listener() + "." + mechanism + ".sasl.jaas.config")
                      .toLowerCase(Locale.ROOT)));
    }
    return mechanism.equals("PLAIN")
        ? () -> Plain.candidate(user, password)
        : () -> new ScramCandidate(Door.scram(mechanism), user, password);
  }
}
