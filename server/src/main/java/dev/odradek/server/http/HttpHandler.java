package dev.odradek.server.http;

import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
import io.netty.handler.codec.http.QueryStringDecoder;

/**
 * Serves the requests below one path prefix, and chooses their statuses, bodies and content types.
 * It is called after authentication, on a thread that it may block.
 */
public interface HttpHandler {
  /** A {@link Problem} that it throws becomes a JSON error response. */
  Answer handle(Asking asking, QueryStringDecoder url, Guest guest);
}
