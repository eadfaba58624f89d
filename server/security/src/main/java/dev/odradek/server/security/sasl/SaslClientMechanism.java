package dev.odradek.server.security.sasl;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This broker's side of one login to another. */
public interface SaslClientMechanism {
  /** Given the last reply, which is empty at first. Null once there is no more to say. */
  @Nullable String evaluateChallenge(String challenge) throws AuthenticationException;

  /** One who says one thing. */
  static SaslClientMechanism singleMessage(String message) {
    Iterator<String> messages = List.of(message).iterator();
    return challenge -> messages.hasNext() ? messages.next() : null;
  }
}
