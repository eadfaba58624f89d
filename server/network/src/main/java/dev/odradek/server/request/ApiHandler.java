package dev.odradek.server.request;

import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;

/** Serves one API. Framing, version checks and ordering are done before it is called. */
public interface ApiHandler<Q extends Message> {
  /** Whoever receives the response releases its records. */
  CompletableFuture<? extends Message> handle(RequestContext context, Q request);
}
