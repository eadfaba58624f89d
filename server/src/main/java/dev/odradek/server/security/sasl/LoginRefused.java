package dev.odradek.server.security.sasl;

import static dev.odradek.platform.UserText.quote;

/** A login has failed. The reason is for the log, and never holds a secret. */
public final class LoginRefused extends Exception {
  public LoginRefused(String reason) {
    super(reason, null, false, false);
  }

  /** The same for a user who does not exist. */
  static LoginRefused wrongPassword(String user) {
    return new LoginRefused("the user " + quote(user) + " or the password is wrong");
  }

  static LoginRefused malformed() {
    return new LoginRefused("a message is malformed");
  }
}
