package dev.odradek.server.security.sasl;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * The server's side of PLAIN (RFC 4616), in which the client sends its user name and password in
 * one message.
 */
public record PlainSaslServer(BiPredicate<String, String> passwordCheck)
    implements SaslServerMechanism {
  /**
   * Returns a server that checks against the given passwords by user name. It compares in constant
   * time, so that timing reveals nothing about them.
   */
  public static PlainSaslServer ofPasswords(Map<String, String> users) {
    return new PlainSaslServer(
        (user, password) ->
            MessageDigest.isEqual(
                password.getBytes(UTF_8), users.getOrDefault(user, "\0").getBytes(UTF_8)));
  }

  public static SaslClientMechanism saslClient(String user, String password) {
    return SaslClientMechanism.singleMessage("\0" + user + "\0" + password);
  }

  @Override
  public Step evaluateResponse(String message) throws AuthenticationException {
    String[] parts = message.split("\0", 4);
    if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
      throw AuthenticationException.malformed();
    }
    String user = parts[1];
    if (!parts[0].isEmpty() && !parts[0].equals(user)) {
      throw new AuthenticationException("the user " + quote(user) + " asks to act as another");
    }
    if (!passwordCheck.test(user, parts[2])) {
      throw AuthenticationException.wrongPassword(user);
    }
    return new Step("", user);
  }
}
