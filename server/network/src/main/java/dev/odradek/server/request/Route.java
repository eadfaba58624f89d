package dev.odradek.server.request;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;

/** An API and its handler, which serves every version that the codec knows. */
public record Route<Q extends Message>(ApiKey key, ApiHandler<Q> handler) {
  boolean serves(int version) {
    return version >= lowestVersion(key) && version <= key.highestVersion();
  }

  /** Kafka withdrew version 0 of these APIs, which was only in an early access. */
  public static short lowestVersion(ApiKey key) {
    return key == ApiKey.SHARE_GROUP_HEARTBEAT
            || key == ApiKey.SHARE_GROUP_DESCRIBE
            || key == ApiKey.SHARE_FETCH
            || key == ApiKey.SHARE_ACKNOWLEDGE
        ? (short) 1
        : 0;
  }

  @SuppressWarnings("unchecked") // The request was decoded with this route's API key.
  public CompletableFuture<? extends Message> handle(RequestContext context, Message request) {
    return handler.handle(context, (Q) request);
  }
}
