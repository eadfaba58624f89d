package dev.odradek.server.security.sasl;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of one SASL authentication, like {@code javax.security.sasl.SaslClient}. A
 * broker uses it to authenticate to other brokers, and to check HTTP credentials.
 */
public interface SaslClientMechanism {
  /**
   * Returns the next message to send, or null if the authentication is complete.
   *
   * @param challenge the server's last message, which is empty at first
   */
  @Nullable String evaluateChallenge(String challenge) throws AuthenticationException;

  /** Returns a client that sends one message and is then done. */
  static SaslClientMechanism singleMessage(String message) {
    Iterator<String> messages = List.of(message).iterator();
    return challenge -> messages.hasNext() ? messages.next() : null;
  }
}
