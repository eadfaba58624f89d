package dev.odradek.server.security.sasl;

import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_EXPECTED_AUDIENCE;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_EXPECTED_ISSUER;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_SERVER_CALLBACK_HANDLER_CLASS;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.platform.Clock;
import java.text.ParseException;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * OAUTHBEARER with unsigned tokens, which Kafka offers for development: anyone can be any user.
 * Kafka falls back on it when no callback handler is named. Here the config has to ask for it, so
 * that a missing key set's URL cannot open the broker.
 *
 * @param options those of the JAAS entry
 */
@SuppressWarnings("JavaUtilDate") // The library requires a Date.
public record UnsecuredOAuthBearer(Map<String, String> options, Clock clock)
    implements SaslServerMechanism {
  private static final Logger LOG = LoggerFactory.getLogger(UnsecuredOAuthBearer.class);
  private static final String STRING_CLAIM = "unsecuredLoginStringClaim_";
  private static final String LIST_CLAIM = "unsecuredLoginListClaim_";
  private static final String SKEW_MS = "unsecuredValidatorAllowableClockSkewMs";
  private static final long LIFETIME_MS = 3_600_000;

  /**
   * Returns true if the config names Kafka's unsecured validator, or has its options and nothing
   * about signed tokens.
   */
  public static boolean isRequested(Config config, Map<String, String> options) {
    String handler = config.find(SASL_SERVER_CALLBACK_HANDLER_CLASS);
    return handler != null
        ? handler.endsWith(".OAuthBearerUnsecuredValidatorCallbackHandler")
        : !config.isSet(SASL_OAUTHBEARER_JWKS_ENDPOINT_URL)
            && !config.isSet(SASL_OAUTHBEARER_EXPECTED_ISSUER)
            && !config.isSet(SASL_OAUTHBEARER_EXPECTED_AUDIENCE)
            && options.keySet().stream().anyMatch(option -> option.startsWith("unsecured"));
  }

  public static UnsecuredOAuthBearer server(
      String listener, Map<String, String> options, Clock clock) {
    if (!options.getOrDefault(SKEW_MS, "0").matches("\\d{1,9}")) {
      throw new ConfigException(
          SKEW_MS + " in the JAAS entry must be a whole number of milliseconds.");
    }
    LOG.warn(
        "The listener {} accepts unsigned OAuth tokens, so anyone can log in as any user.",
        listener);
    return new UnsecuredOAuthBearer(options, clock);
  }

  @Override
  public Step evaluateResponse(String message) throws AuthenticationException {
    Matcher parts = OAuthBearerSaslServer.CLIENT_MESSAGE.matcher(message);
    if (message.length() > OAuthBearerSaslServer.MAX_TOKEN_LENGTH || !parts.matches()) {
      throw AuthenticationException.malformed();
    }
    try {
      JWTClaimsSet claims = PlainJWT.parse(parts.group(2)).getJWTClaimsSet();
      String user =
          requireNonNullElse(
              claims.getStringClaim(
                  options.getOrDefault("unsecuredValidatorPrincipalClaimName", "sub")),
              "");
      if (user.isBlank() || !user.equals(requireNonNullElse(parts.group(1), user))) {
        throw new AuthenticationException("its token is not that of the user whom it names");
      }
      Date expiry = claims.getExpirationTime();
      long skewMs = Long.parseLong(options.getOrDefault(SKEW_MS, "0"));
      if (expiry == null || expiry.getTime() + skewMs <= clock.clientWallMs()) {
        throw new AuthenticationException("its token has expired, or never expires");
      }
      Object scope =
          claims.getClaim(options.getOrDefault("unsecuredValidatorScopeClaimName", "scope"));
      List<?> scopes = scope instanceof List<?> list ? list : Stream.ofNullable(scope).toList();
      if (!Stream.of(options.getOrDefault("unsecuredValidatorRequiredScope", "").split(" "))
          .allMatch(required -> required.isEmpty() || scopes.stream().anyMatch(required::equals))) {
        throw new AuthenticationException("its token lacks a required scope");
      }
      return new Step("", user, expiry.getTime() + skewMs);
    } catch (ParseException e) {
      throw new AuthenticationException("its token is not an unsigned JSON web token");
    }
  }

  /** Returns the side that logs in to another broker, with the claims of the JAAS entry. */
  public SaslClientMechanism saslClient() {
    var claims =
        new JWTClaimsSet.Builder().expirationTime(new Date(clock.clientWallMs() + LIFETIME_MS));
    options.forEach(
        (name, value) -> {
          if (name.startsWith(STRING_CLAIM)) {
            claims.claim(name.substring(STRING_CLAIM.length()), value);
          } else if (name.startsWith(LIST_CLAIM) && !value.isEmpty()) {
            // The first character is the one that separates the items.
            claims.claim(
                name.substring(LIST_CLAIM.length()),
                List.of(value.substring(1).split(Pattern.quote(value.substring(0, 1)))));
          }
        });
    String message = "n,,\1auth=Bearer " + new PlainJWT(claims.build()).serialize() + "\1\1";
    var hasSent = new AtomicBoolean();
    return challenge -> hasSent.getAndSet(true) ? null : message;
  }

  @Override
  public String toString() {
    return "unsigned tokens"; // The options may have a secret.
  }
}
