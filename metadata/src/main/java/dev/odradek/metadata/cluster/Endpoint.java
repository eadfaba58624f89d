package dev.odradek.metadata.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The address of one of a broker's listeners. An empty host stands for every interface. */
public record Endpoint(String listener, String host, int port) {
  private static final Pattern FORMAT =
      Pattern.compile("([\\w-]+)://(?:\\[([\\w:.%-]+)]|([\\w.-]*)):(\\d{1,5})");

  /** Parses {@code NAME://host:port}, or throws {@link IllegalArgumentException}. */
  public static Endpoint parse(String text) {
    Matcher matcher = FORMAT.matcher(text);
    if (!matcher.matches() || Integer.parseInt(matcher.group(4)) > 0xffff) {
      throw new IllegalArgumentException("it must be NAME://host:port, with a port up to 65535");
    }
    return new Endpoint(
        matcher.group(1).toUpperCase(Locale.ROOT),
        requireNonNullElse(matcher.group(2), matcher.group(3)),
        Integer.parseInt(matcher.group(4)));
  }

  public Endpoint withPort(int otherPort) {
    return new Endpoint(listener, host, otherPort);
  }

  public boolean isWildcard() {
    return host.isEmpty() || host.equals("0.0.0.0") || host.equals("::");
  }

  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  @Override
  public String toString() {
    return listener + "://" + address();
  }
}
