package dev.odradek.server.security.sasl;

import static dev.odradek.platform.Sanitizer.quote;

/** A login has failed. The reason is for the log, and never holds a secret. */
public final class AuthenticationException extends Exception {
  public AuthenticationException(String reason) {
    super(reason, null, false, false);
  }

  /** The same for a user who does not exist. */
  static AuthenticationException wrongPassword(String user) {
    return new AuthenticationException("the user " + quote(user) + " or the password is wrong");
  }

  static AuthenticationException malformed() {
    return new AuthenticationException("a message is malformed");
  }
}
