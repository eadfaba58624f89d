package dev.odradek.server.lab.reset;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds back the requests of all clients during a reset, and tells when earlier ones have ended.
 */
public final class ClientGate {
  /** These wait for as long as a client likes, and what they return after a reset does no harm. */
  private static final Set<ApiKey> LONG_WAITS =
      Set.of(ApiKey.FETCH, ApiKey.SHARE_FETCH, ApiKey.JOIN_GROUP, ApiKey.SYNC_GROUP);

  private final AtomicInteger inFlight = new AtomicInteger();
  private volatile CompletableFuture<Void> opened = completedFuture(null);

  public Route<?> wrap(Route<?> route) {
    return new Route<>(
        route.key(),
        (context, request) ->
            context.clientId().equals(InterBrokerClient.CLIENT_ID)
                ? route.handle(context, request)
                : serve(route, context, request));
  }

  private CompletableFuture<Message> serve(
      Route<?> route, RequestContext context, Message request) {
    // The request is counted before the gate is looked at, so a reset cannot miss one that passed.
    inFlight.incrementAndGet();
    CompletableFuture<Void> gate = opened;
    if (!gate.isDone()) {
      inFlight.decrementAndGet();
      return gate.thenComposeAsync(open -> serve(route, context, request), context.eventLoop());
    }
    try {
      CompletableFuture<Message> response = route.handle(context, request).thenApply(each -> each);
      if (!response.isDone() && !LONG_WAITS.contains(route.key())) {
        inFlight.incrementAndGet();
        response.whenComplete((sent, failure) -> inFlight.decrementAndGet());
      }
      return response;
    } finally {
      inFlight.decrementAndGet();
    }
  }

  public void close() {
    opened = new CompletableFuture<>();
  }

  public boolean hasRequestsInFlight() {
    return inFlight.get() > 0;
  }

  public void open() {
    opened.complete(null);
  }
}
