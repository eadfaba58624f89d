package dev.odradek.server.security.sasl;

import org.jspecify.annotations.Nullable;

/** The server's side of one SASL authentication, like {@code javax.security.sasl.SaslServer}. */
public interface SaslServerMechanism {
  /**
   * The result of one client message.
   *
   * @param principalName who the client has proved to be, or null if the exchange continues
   * @param expiryMs when the proof expires, in milliseconds since the epoch
   */
  record Step(String serverMessage, @Nullable String principalName, long expiryMs) {
    Step(String serverMessage, @Nullable String principalName) {
      this(serverMessage, principalName, Long.MAX_VALUE);
    }
  }

  Step evaluateResponse(String message) throws AuthenticationException;
}
