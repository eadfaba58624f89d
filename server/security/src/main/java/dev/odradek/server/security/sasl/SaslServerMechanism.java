package dev.odradek.server.security.sasl;

import org.jspecify.annotations.Nullable;

/** The broker's side of one login. */
public interface SaslServerMechanism {
  /**
   * An answer to one message.
   *
   * @param principalName who the client has proved to be, once it has
   * @param expiryMs when that proof ends, in milliseconds since 1970
   */
  record Step(String serverMessage, @Nullable String principalName, long expiryMs) {
    Step(String serverMessage, @Nullable String principalName) {
      this(serverMessage, principalName, Long.MAX_VALUE);
    }
  }

  Step evaluateResponse(String message) throws AuthenticationException;
}
