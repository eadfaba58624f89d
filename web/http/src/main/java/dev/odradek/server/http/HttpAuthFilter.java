package dev.odradek.server.http;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.security.HttpAuthenticator;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.security.sasl.AuthenticationException;
import io.netty.util.NetUtil;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether an HTTP request may be served, and authenticates it. Each check rejects a request
 * by throwing {@link WebResponse.WebResponseException}.
 *
 * <p>HTTP borrows the security of one of the broker's Kafka listeners, so a client needs the same
 * TLS and credentials here as there. A browser brings two more risks, because it runs pages of
 * other sites and may reach a broker that they cannot. {@link #requireAllowedHost} stops DNS
 * rebinding, and {@link #requireSameOrigin} stops cross-site request forgery.
 */
final class HttpAuthFilter {
  private static final Logger LOG = LoggerFactory.getLogger(HttpAuthFilter.class);
  private static final Pattern HOST = Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]+?)\\.?(:\\d{1,5})?");

  private final HttpConfig config;
  private final HttpBackend backend;
  private final LogRateLimiter warningLimiter;

  /**
   * Password checks and token checks may each occupy half of the concurrent requests, so a flood of
   * one kind leaves room for the other.
   */
  private final Semaphore passwordPermits = new Semaphore(HttpChannelInitializer.MAX_REQUESTS / 2);

  private final Semaphore tokenPermits = new Semaphore(HttpChannelInitializer.MAX_REQUESTS / 2);

  /** Passwords are checked one at a time, so that a flood of guesses takes one core at most. */
  private final Lock passwordLock = new ReentrantLock(true);

  HttpAuthFilter(HttpConfig config, HttpBackend backend, Clock clock) {
    this.config = config;
    this.backend = backend;
    warningLimiter = new LogRateLimiter(clock);
  }

  private ListenerSecurity listenerSecurity() {
    return backend.listenerSecurity(config.listener());
  }

  /**
   * Rejects a request whose Host header does not name this broker. Another site could otherwise
   * point its own DNS name at the broker, and the browser would let that site's pages read the
   * responses.
   */
  void requireAllowedHost(WebRequest request) {
    String header = request.headers().get("Host", "localhost");
    Matcher matcher = HOST.matcher(header);
    String host = matcher.matches() ? matcher.group(1).toLowerCase(Locale.ROOT) : "";
    boolean isAllowed =
        !host.isEmpty()
            && (config.hosts().contains(host)
                || NetUtil.isValidIpV4Address(host)
                || NetUtil.isValidIpV6Address(host)
                || isLocalHostName(host));
    if (!isAllowed) {
      throw WebResponse.error(
              403,
              "FOREIGN_HOST",
              "The host "
                  + quote(header)
                  + " is not known to be this broker. Add its name to http.allowed.hosts.")
          .toException();
    }
  }

  private static boolean isLocalHostName(String host) {
    return host.equalsIgnoreCase(ListenerConfig.hostName());
  }

  /**
   * Rejects a write that a page of another site has sent. Browsers state a request's origin in
   * headers. A request without those headers comes from some other program, and is allowed.
   */
  void requireSameOrigin(WebRequest request) {
    String site = request.headers().get("Sec-Fetch-Site");
    String origin = request.headers().get("Origin");
    boolean isAllowed =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin
                    .replaceFirst("^https?://", "")
                    .equalsIgnoreCase(request.headers().get("Host"));
    if (!isAllowed && !request.isReadOnly()) {
      throw WebResponse.error(
              403,
              "CROSS_SITE",
              "A page of another site may change nothing here. Use the console, or a program that is no browser.")
          .toException();
    }
  }

  void requireTls(WebRequest request) {
    if (listenerSecurity().sslFactory() != null && request.tlsSession() == null) {
      throw WebResponse.error(
              403, "TLS_REQUIRED", "The broker has TLS. Use https:// on the same port.")
          .toException();
    }
  }

  HttpPrincipal authenticate(WebRequest request) {
    String authorization = request.headers().get("Authorization");
    var authenticator =
        new HttpAuthenticator(
            listenerSecurity(),
            request.tlsSession() == null && !request.remoteAddress().isLoopbackAddress());
    if (authenticator.needsTls()) {
      // The response has no challenge, so a browser does not prompt for the password.
      throw WebResponse.error(
              403,
              "TLS_REQUIRED",
              "A password would cross the network in clear. Give the listener %s TLS, or connect from the broker's own machine. Behind a proxy that has TLS, set http.allow.plaintext.passwords=true."
                  .formatted(config.listener()))
          .toException();
    }
    if (authorization == null || !authenticator.readsAuthorization()) {
      return authenticateOrReject(authenticator, request, authorization);
    }
    Semaphore permits = HttpAuthenticator.hasToken(authorization) ? tokenPermits : passwordPermits;
    if (!permits.tryAcquire()) {
      throw WebResponse.busy("logins are being checked").toException();
    }
    try {
      return authenticateOrReject(authenticator, request, authorization);
    } finally {
      permits.release();
    }
  }

  private HttpPrincipal authenticateOrReject(
      HttpAuthenticator authenticator, WebRequest request, @Nullable String authorization) {
    try {
      return new HttpPrincipal(
          principalNameOf(authenticator, authorization, request.certificateSubject()),
          request.remoteAddress().getHostAddress().replaceFirst("%.*", ""));
    } catch (AuthenticationException e) {
      if (authorization != null) {
        if (warningLimiter.tryAcquire()) {
          LOG.warn(
              "Refusing HTTP requests such as that from {}, because its login failed: {}",
              request.remoteAddress().getHostAddress(),
              e.getMessage());
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(authenticator.failureDelayMs()));
      }
      throw WebResponse.error(
              401,
              "SASL_AUTHENTICATION_FAILED",
              "Log in as a user of the listener " + config.listener() + ".")
          .withHeader("WWW-Authenticate", authenticator.challenge())
          .toException();
    }
  }

  private String principalNameOf(
      HttpAuthenticator authenticator, @Nullable String authorization, @Nullable String subject)
      throws AuthenticationException {
    if (authorization == null
        || !authenticator.readsAuthorization()
        || HttpAuthenticator.hasToken(authorization)) {
      return authenticator.authenticate(authorization, subject);
    }
    passwordLock.lock();
    try {
      return authenticator.authenticate(authorization, subject);
    } finally {
      passwordLock.unlock();
    }
  }
}
