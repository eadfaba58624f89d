package dev.odradek.server.security.sasl;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This broker's side of one login to another. */
public interface Candidate {
  /** Given the last reply, which is empty at first. Null once there is no more to say. */
  @Nullable String next(String reply) throws LoginRefused;

  /** One who says one thing. */
  static Candidate saying(String message) {
    Iterator<String> messages = List.of(message).iterator();
    return reply -> messages.hasNext() ? messages.next() : null;
  }
}
