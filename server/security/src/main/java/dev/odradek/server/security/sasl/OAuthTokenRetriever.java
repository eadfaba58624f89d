package dev.odradek.server.security.sasl;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_SCOPE;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.platform.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gets the OAuth token with which this broker authenticates to other brokers. A token from a file
 * is read for each authentication. One from the client credentials grant is reused for half of its
 * lifetime.
 */
public final class OAuthTokenRetriever {
  private static final int MAX_BYTES = 1 << 20;

  private final URL endpoint;
  private final String clientId;
  private final String clientSecret;
  private final String scope;
  private final Clock clock;
  private String token = "";
  private long refreshAtMs = Long.MIN_VALUE;

  public OAuthTokenRetriever(Config config, Map<String, String> options, Clock clock) {
    endpoint = OAuthBearerSaslServer.url(config, SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
    clientId =
        options.getOrDefault(
            "clientId",
            requireNonNullElse(config.find(SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID), ""));
    clientSecret =
        options.getOrDefault(
            "clientSecret",
            requireNonNullElse(config.find(SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET), ""));
    scope =
        options.getOrDefault("scope", requireNonNullElse(config.find(SASL_OAUTHBEARER_SCOPE), ""));
    this.clock = clock;
  }

  public SaslClientMechanism saslClient() {
    var hasSent = new AtomicBoolean();
    return challenge ->
        hasSent.getAndSet(true) ? null : "n,,\1auth=Bearer " + currentToken() + "\1\1";
  }

  private synchronized String currentToken() throws AuthenticationException {
    try {
      if (clock.monotonicMs() >= refreshAtMs) {
        fetch();
      }
      return token;
    } catch (IOException e) {
      throw new AuthenticationException(
          "sasl.oauthbearer.token.endpoint.url gives no token: " + quote(e.getMessage()));
    } catch (IllegalArgumentException e) {
      throw new AuthenticationException(
          "the answer from sasl.oauthbearer.token.endpoint.url has no access_token");
    }
  }

  private void fetch() throws IOException {
    URLConnection connection = endpoint.openConnection();
    if (!(connection instanceof HttpURLConnection http)) {
      token = read(connection).strip();
      return;
    }
    http.setConnectTimeout(OAuthBearerSaslServer.TIMEOUT_MS);
    http.setReadTimeout(OAuthBearerSaslServer.TIMEOUT_MS);
    http.setInstanceFollowRedirects(false);
    http.setRequestProperty(
        "Authorization",
        "Basic "
            + Base64.getEncoder().encodeToString((clientId + ":" + clientSecret).getBytes(UTF_8)));
    http.setDoOutput(true);
    try (OutputStream form = http.getOutputStream()) {
      form.write(
          ("grant_type=client_credentials"
                  + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8)))
              .getBytes(UTF_8));
    }
    JsonValue response = JsonValue.parse(read(http));
    token = response.get("access_token").text();
    long lifetimeSeconds =
        response.get("expires_in").value() instanceof Number seconds ? seconds.longValue() : 0;
    refreshAtMs = clock.monotonicMs() + SECONDS.toMillis(lifetimeSeconds) / 2;
  }

  private static String read(URLConnection connection) throws IOException {
    try (InputStream in = connection.getInputStream()) {
      return new String(in.readNBytes(MAX_BYTES), UTF_8);
    }
  }
}
