package dev.odradek.server.security.sasl;

import org.jspecify.annotations.Nullable;

/** The broker's side of one login. */
public interface Examiner {
  /**
   * An answer to one message.
   *
   * @param user who the client has proved to be, once it has
   * @param expiryMs when that proof ends, in milliseconds since 1970
   */
  record Turn(String reply, @Nullable String user, long expiryMs) {
    Turn(String reply, @Nullable String user) {
      this(reply, user, Long.MAX_VALUE);
    }
  }

  Turn answer(String message) throws LoginRefused;
}
