package dev.odradek.server.request;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;

/** An API and its handler, which serves every version that the codec knows. */
public record Route<Q extends Message>(ApiKey key, ApiHandler<Q> handler) {
  boolean serves(int version) {
    return version >= 0 && version <= key.highestVersion();
  }

  @SuppressWarnings("unchecked") // The request was decoded with this route's API key.
  public CompletableFuture<? extends Message> handle(RequestContext context, Message request) {
    return handler.handle(context, (Q) request);
  }
}
