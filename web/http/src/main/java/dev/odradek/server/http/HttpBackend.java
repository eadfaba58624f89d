package dev.odradek.server.http;

import dev.odradek.server.security.ListenerSecurity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an {@link HttpListener} serves: one broker, or a test cluster of several. */
public interface HttpBackend {
  /** Returns why the backend cannot serve requests, or null if it can. */
  @Nullable String unavailableReason();

  ListenerSecurity listenerSecurity(String listener);

  /**
   * Returns the handlers, of which the first with a matching prefix serves a request. The last has
   * to have the empty prefix. The listener asks at its first connection, so that a start loads none
   * of their classes.
   */
  List<HttpMount> mounts();
}
