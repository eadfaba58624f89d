package dev.odradek.server.http;

import dev.odradek.server.desk.Desk;
import dev.odradek.server.security.Door;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What stands behind an HTTP listener. */
public interface Venue {
  /** Why it does not serve, unless it does. */
  @Nullable String absence();

  Door door(String listener);

  /** For while it serves or, if it has test controls, for any time. */
  Desk desk();

  default List<WebOperation<?, ?>> testControls() {
    return List.of();
  }
}
