package dev.odradek.server.broker;

import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.server.request.Route;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps clients' requests waiting while a start writes its seeds. The listeners are open by then,
 * because other brokers have to replicate those seeds.
 */
final class ClientHold implements AutoCloseable {
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  boolean isActive() {
    return !ended.isDone();
  }

  Route<?> wrap(Route<?> route) {
    return new Route<>(
        route.key(),
        (context, request) ->
            !isActive() || context.clientId().equals(InterBrokerClient.CLIENT_ID)
                ? route.handle(context, request)
                : ended.thenComposeAsync(
                    admitted -> route.handle(context, request), context.eventLoop()));
  }

  void admit() {
    ended.complete(null);
  }

  /** Drops the connections that still wait. */
  @Override
  public void close() {
    ended.completeExceptionally(new IOException("the broker stopped before it served clients"));
  }
}
