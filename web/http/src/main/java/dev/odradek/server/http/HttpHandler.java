package dev.odradek.server.http;

import io.netty.handler.codec.http.QueryStringDecoder;

/**
 * Serves the requests below one path prefix, and chooses their statuses, bodies and content types.
 * It is called after authentication, on a thread that it may block.
 */
public interface HttpHandler {
  /** A {@link HttpApiException} that it throws becomes a JSON error response. */
  WebResponse handle(WebRequest request, QueryStringDecoder url, HttpPrincipal principal);
}
