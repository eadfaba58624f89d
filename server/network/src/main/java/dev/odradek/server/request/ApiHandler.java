package dev.odradek.server.request;

import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;

/**
 * Serves one API. The framing, the version check and the ordering of requests are done before it is
 * called, and throttling afterwards.
 */
public interface ApiHandler<Q extends Message> {
  /**
   * Starts to serve a request, without blocking. Whoever receives the response must release its
   * records.
   */
  CompletableFuture<? extends Message> handle(RequestContext context, Q request);
}
