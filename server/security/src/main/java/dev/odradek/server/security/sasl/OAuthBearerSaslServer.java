package dev.odradek.server.security.sasl;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_ALLOW_UNVERIFIED_AUDIENCE;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_ALLOW_UNVERIFIED_ISSUER;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_CLOCK_SKEW_SECONDS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_EXPECTED_AUDIENCE;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_EXPECTED_ISSUER;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_JWKS_ENDPOINT_REFRESH_MS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_SUB_CLAIM_NAME;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetBasedJWKSource;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.platform.Clock;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.text.ParseException;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server's side of OAUTHBEARER (RFC 7628). It accepts a JSON web token that is signed with one
 * of the issuer's published keys, has not expired, and has the expected issuer and audience. It
 * keeps no state for a client, so one instance serves a whole listener.
 */
public final class OAuthBearerSaslServer implements SaslServerMechanism {
  static final int TIMEOUT_MS = 5000;
  private static final int MAX_KEYS_BYTES = 1 << 20;
  static final int MAX_TOKEN_LENGTH = 64 * 1024;

  /**
   * A token that names an unknown key causes the keys to be fetched again, but at most twice in
   * this interval. The interval is well over two timeouts, or an issuer that hangs would take all
   * of the token thread's time.
   */
  private static final long REFETCH_INTERVAL_MS = 30_000;

  /**
   * How long the keys are still trusted after their refresh is due and fails. It is limited,
   * because a key that the issuer has revoked is accepted for that long.
   */
  private static final long MAX_STALE_KEYS_MS = 3_600_000;

  static final Pattern CLIENT_MESSAGE =
      Pattern.compile("(?s)n,(?:a=([^,]+))?,\1(?:.*?\1)?auth=(?i:Bearer) ++([^\1 ]++)\1.*");

  private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
  private final String principalClaim;
  private final boolean rejectsAnyAudience;
  private final int skewSeconds;

  /**
   * Fetches the issuer's keys.
   *
   * @throws ConfigException if the config is incomplete or the keys cannot be fetched
   */
  public OAuthBearerSaslServer(Config config, Clock clock) {
    List<String> audiences = config.get(SASL_OAUTHBEARER_EXPECTED_AUDIENCE);
    URL keysUrl = url(config, SASL_OAUTHBEARER_JWKS_ENDPOINT_URL);
    String issuer = requireNonNullElse(config.find(SASL_OAUTHBEARER_EXPECTED_ISSUER), "");
    if (issuer.isBlank() && !config.get(SASL_OAUTHBEARER_ALLOW_UNVERIFIED_ISSUER)) {
      throw config.invalid(
          SASL_OAUTHBEARER_EXPECTED_ISSUER,
          "is not set, so a token of any issuer that shares the keys would get in. Set it to the iss claim of your tokens, or set sasl.oauthbearer.allow.unverified.issuer=true.");
    }
    principalClaim = config.get(SASL_OAUTHBEARER_SUB_CLAIM_NAME);
    rejectsAnyAudience =
        audiences.isEmpty() && !config.get(SASL_OAUTHBEARER_ALLOW_UNVERIFIED_AUDIENCE);
    skewSeconds = config.get(SASL_OAUTHBEARER_CLOCK_SKEW_SECONDS);
    var claims =
        new DefaultJWTClaimsVerifier<SecurityContext>(
            audiences.isEmpty() ? null : new HashSet<>(audiences),
            issuer.isBlank() ? null : new JWTClaimsSet.Builder().issuer(issuer).build(),
            new HashSet<>(List.of("exp", principalClaim)),
            null) {
          @Override
          @SuppressWarnings("JavaUtilDate") // The library requires a Date.
          protected Date currentTime() {
            return new Date(clock.clientWallMs());
          }
        };
    claims.setMaxClockSkew(skewSeconds);
    processor.setJWTClaimsSetVerifier(claims);
    // Issuers set the type to JWT or at+jwt, or leave it out.
    processor.setJWSTypeVerifier((type, context) -> {});
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    processor.setJWSKeySelector(
        new JWSVerificationKeySelector<>(algorithms, fetchKeys(keysUrl, config, clock)));
  }

  private static JWKSource<SecurityContext> fetchKeys(URL url, Config config, Clock clock) {
    long refreshMs = // The library adds this to the current time, which must not overflow.
        Math.min(config.get(SASL_OAUTHBEARER_JWKS_ENDPOINT_REFRESH_MS), Long.MAX_VALUE / 2);
    JWKSource<SecurityContext> cached =
        JWKSourceBuilder.<SecurityContext>create(
                url, new DefaultResourceRetriever(TIMEOUT_MS, TIMEOUT_MS, MAX_KEYS_BYTES))
            .cache(refreshMs, TIMEOUT_MS)
            .refreshAheadCache(false)
            .rateLimited(Math.min(REFETCH_INTERVAL_MS, refreshMs / 2))
            .outageTolerant(refreshMs + MAX_STALE_KEYS_MS)
            .build();
    JWKSource<SecurityContext> keys =
        new JWKSetBasedJWKSource<>(
            new BrokerClockKeySource(
                ((JWKSetBasedJWKSource<SecurityContext>) cached).getJWKSetSource(), clock));
    try {
      if (keys.get(new JWKSelector(new JWKMatcher.Builder().build()), null).isEmpty()) {
        throw new KeySourceException("the set is empty");
      }
      return keys;
    } catch (KeySourceException e) {
      throw config.invalid(
          SASL_OAUTHBEARER_JWKS_ENDPOINT_URL,
          "gives no keys: " + quote(e.getMessage()) + ". Name the issuer's JSON web key set.");
    }
  }

  /** Makes the library's key cache expire by the broker's clock, which tests can move. */
  private record BrokerClockKeySource(JWKSetSource<SecurityContext> source, Clock clock)
      implements JWKSetSource<SecurityContext> {
    @Override
    public JWKSet getJWKSet(
        JWKSetCacheRefreshEvaluator refresh, long systemMs, SecurityContext context)
        throws KeySourceException {
      return source.getJWKSet(refresh, clock.clientWallMs(), context);
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }

  static URL url(Config config, ConfigKey<String> key) {
    String text = requireNonNullElse(config.find(key), "");
    try {
      if (text.matches("(?i)(https?://|file:).+")) {
        return URI.create(text).toURL();
      }
    } catch (IllegalArgumentException | MalformedURLException e) {
      // A malformed URL gets the same error as a missing one.
    }
    throw config.invalid(
        key,
        "has to be an https, http or file URL for OAUTHBEARER. For unsigned tokens, see docs/security.md.");
  }

  @Override
  public Step evaluateResponse(String message) throws AuthenticationException {
    Matcher parts = CLIENT_MESSAGE.matcher(message);
    if (message.length() > MAX_TOKEN_LENGTH || !parts.matches()) {
      throw AuthenticationException.malformed();
    }
    try {
      JWTClaimsSet claims = processor.process(parts.group(2), null);
      String principalName = requireNonNullElse(claims.getStringClaim(principalClaim), "");
      if (principalName.isBlank()
          || !principalName.equals(requireNonNullElse(parts.group(1), principalName))) {
        throw new AuthenticationException("its token is not that of the user whom it names");
      }
      if (rejectsAnyAudience && !claims.getAudience().isEmpty()) {
        throw new AuthenticationException(
            "its token has an audience, and sasl.oauthbearer.expected.audience is not set");
      }
      Date expiry = claims.getExpirationTime();
      if (expiry == null) {
        throw new AuthenticationException("its token never expires");
      }
      return new Step(
          "", principalName, expiry.toInstant().plusSeconds(skewSeconds).toEpochMilli());
    } catch (ParseException e) {
      throw new AuthenticationException(
          // The cause is left out, because it may quote the token.
          "its token is not a JSON web token");
    } catch (BadJOSEException | JOSEException e) {
      throw new AuthenticationException("its token is not accepted: " + quote(e.getMessage()));
    }
  }
}
