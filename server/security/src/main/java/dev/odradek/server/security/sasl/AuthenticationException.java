package dev.odradek.server.security.sasl;

import static dev.odradek.platform.Sanitizer.quote;

/**
 * An authentication has failed. The message is for the broker's log, and never contains a secret.
 */
public final class AuthenticationException extends Exception {
  public AuthenticationException(String reason) {
    super(reason, null, false, false);
  }

  /** Returns the error for a wrong password, which is also the error for an unknown user. */
  static AuthenticationException wrongPassword(String user) {
    return new AuthenticationException("the user " + quote(user) + " or the password is wrong");
  }

  static AuthenticationException malformed() {
    return new AuthenticationException("a message is malformed");
  }
}
