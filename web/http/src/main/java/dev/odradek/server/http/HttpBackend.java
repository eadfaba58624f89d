package dev.odradek.server.http;

import dev.odradek.server.security.ListenerSecurity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What stands behind an HTTP listener. */
public interface HttpBackend {
  /** Why it does not serve, unless it does. */
  @Nullable String unavailableReason();

  ListenerSecurity listenerSecurity(String listener);

  /**
   * Returns the handlers, of which the first with a matching prefix serves a request. The last has
   * to have the empty prefix. The listener asks at its first connection, so that a start loads none
   * of their classes.
   */
  List<HttpMount> mounts();
}
