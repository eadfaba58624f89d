package dev.odradek.server.http;

import static dev.odradek.platform.UserText.quote;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Seldom;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.security.Door;
import dev.odradek.server.security.HttpLogin;
import dev.odradek.server.security.sasl.LoginRefused;
import dev.odradek.server.settings.HttpSettings;
import dev.odradek.server.settings.Listener;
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
 * Keeps out other sites' pages, and those whom the broker's listener would keep out. It refuses by
 * throwing {@link Answer.Early}.
 */
final class Bouncer {
  private static final Logger LOG = LoggerFactory.getLogger(Bouncer.class);
  private static final Pattern HOST = Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]+?)\\.?(:\\d{1,5})?");

  private final HttpSettings settings;
  private final Venue venue;
  private final Seldom complaints;

  /**
   * Each kind of login may hold half of the requests, so a flood of one leaves room for the other.
   */
  private final Semaphore passwordPlaces = new Semaphore(Foyer.MAX_REQUESTS / 2);

  private final Semaphore tokenPlaces = new Semaphore(Foyer.MAX_REQUESTS / 2);

  /** Passwords are checked one at a time, so that a flood of guesses takes one core at most. */
  private final Lock passwordTurn = new ReentrantLock(true);

  Bouncer(HttpSettings settings, Venue venue, Clock clock) {
    this.settings = settings;
    this.venue = venue;
    complaints = new Seldom(clock);
  }

  private Door door() {
    return venue.door(settings.listener());
  }

  /** A page of another site could have its own name point here, and would then count as ours. */
  void requireOwnHost(Asking asking) {
    String header = asking.headers().get("Host", "localhost");
    Matcher form = HOST.matcher(header);
    String host = form.matches() ? form.group(1).toLowerCase(Locale.ROOT) : "";
    boolean isOwn =
        !host.isEmpty()
            && (settings.hosts().contains(host)
                || NetUtil.isValidIpV4Address(host)
                || NetUtil.isValidIpV6Address(host)
                || isThisMachines(host));
    if (!isOwn) {
      throw Answer.failure(
              403,
              "FOREIGN_HOST",
              "The host "
                  + quote(header)
                  + " is not known to be this broker. Add its name to http.allowed.hosts.")
          .early();
    }
  }

  private static boolean isThisMachines(String host) {
    return host.equalsIgnoreCase(Listener.hostName());
  }

  /** Browsers say where a request comes from, and other programs need not. */
  void requireOwnSite(Asking asking) {
    String site = asking.headers().get("Sec-Fetch-Site");
    String origin = asking.headers().get("Origin");
    boolean isOwn =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin
                    .replaceFirst("^https?://", "")
                    .equalsIgnoreCase(asking.headers().get("Host"));
    if (!isOwn && !asking.onlyReads()) {
      throw Answer.failure(
              403,
              "CROSS_SITE",
              "A page of another site may change nothing here. Use the console, or a program that is no browser.")
          .early();
    }
  }

  void requireTls(Asking asking) {
    if (door().tls() != null && asking.tls() == null) {
      throw Answer.failure(
              403, "TLS_REQUIRED", "The broker has TLS. Use https:// on the same port.")
          .early();
    }
  }

  Guest identify(Asking asking) {
    String authorization = asking.headers().get("Authorization");
    var login = new HttpLogin(door(), asking.tls() == null && !asking.from().isLoopbackAddress());
    if (login.needsTls()) { // With no challenge, so that a browser does not ask for the password.
      throw Answer.failure(
              403,
              "TLS_REQUIRED",
              "A password would cross the network in clear. Give the listener %s TLS, or connect from the broker's own machine. Behind a proxy that has TLS, set http.allow.plaintext.passwords=true."
                  .formatted(settings.listener()))
          .early();
    }
    if (authorization == null || !login.readsAuthorization()) {
      return check(login, asking, authorization);
    }
    Semaphore places = HttpLogin.hasToken(authorization) ? tokenPlaces : passwordPlaces;
    if (!places.tryAcquire()) {
      throw Answer.busy("logins are being checked").early();
    }
    try {
      return check(login, asking, authorization);
    } finally {
      places.release();
    }
  }

  private Guest check(HttpLogin login, Asking asking, @Nullable String authorization) {
    try {
      return new Guest(
          userOf(login, authorization, asking.subject()),
          asking.from().getHostAddress().replaceFirst("%.*", ""));
    } catch (LoginRefused e) {
      if (authorization != null) {
        if (complaints.isDue()) {
          LOG.warn(
              "Refusing HTTP requests such as that from {}, because its login failed: {}",
              asking.from().getHostAddress(),
              e.getMessage());
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(login.refusalDelayMs()));
      }
      throw Answer.failure(
              401,
              "SASL_AUTHENTICATION_FAILED",
              "Log in as a user of the listener " + settings.listener() + ".")
          .with("WWW-Authenticate", login.challenge())
          .early();
    }
  }

  private String userOf(HttpLogin login, @Nullable String authorization, @Nullable String subject)
      throws LoginRefused {
    if (authorization == null || !login.readsAuthorization() || HttpLogin.hasToken(authorization)) {
      return login.userOf(authorization, subject);
    }
    passwordTurn.lock();
    try {
      return login.userOf(authorization, subject);
    } finally {
      passwordTurn.unlock();
    }
  }
}
