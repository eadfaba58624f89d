package dev.odradek.server.api;

import dev.odradek.metadata.Cluster;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * Makes a request wait until this broker's metadata has caught up with the metadata store.
 *
 * <p>Every broker follows the store by itself, so one can be a few milliseconds behind another. A
 * client that has just created a topic through one broker, or has been told by it who leads a
 * partition, could then hear from the next broker that the topic does not exist or that it is not
 * the leader. At best that costs the client a retry backoff. At worst an admin client reports the
 * stale state as the truth.
 *
 * <p>A handler behind the barrier runs only after {@link Cluster#catchUp}, which syncs with the
 * store and applies what has changed. The handler then sees every change that was complete when the
 * request arrived. Requests that arrive together share one sync.
 *
 * <p>A sync costs a round trip to ZooKeeper, so a route chooses when to pay for it. Metadata and
 * most admin requests wait {@link #always}. Frequent requests such as Produce and Fetch wait only
 * {@link #when} they look as if they had come to the wrong broker, and so would fail anyway. Each
 * such handler decides that in its {@code seemsMisdirected} method.
 *
 * <p>The barrier is best effort. After 200 ms, or if the store is unreachable, the handler runs on
 * the snapshot that there is, so that a ZooKeeper outage does not stop requests. Nothing may rely
 * on it for safety: code that deletes or skips something because of the metadata uses {@link
 * Cluster#latestSnapshot}.
 *
 * @param isEnabled false for a standalone broker, whose store nobody else changes
 */
public record MetadataBarrier(Cluster cluster, boolean isEnabled, Executor workers) {
  /** Returns a route on which every request waits. */
  public <Q extends Message> Route<Q> always(ApiKey api, ApiHandler<Q> handler) {
    return when(api, request -> true, handler);
  }

  /**
   * Returns a route on which only requests that match the predicate wait. The predicate runs for
   * every request on the event loop, so it has to be cheap.
   */
  public <Q extends Message> Route<Q> when(
      ApiKey api, Predicate<Q> seemsMisdirected, ApiHandler<Q> handler) {
    if (!isEnabled) {
      return new Route<>(api, handler);
    }
    return new Route<>(
        api,
        (context, request) ->
            seemsMisdirected.test(request)
                ? handleAfterCatchUp(handler, context, request)
                : handler.handle(context, request));
  }

  private <Q extends Message> CompletableFuture<Message> handleAfterCatchUp(
      ApiHandler<Q> handler, RequestContext context, Q request) {
    // A Produce keeps its buffer until its handler has run. An event loop that is shutting down
    // would drop the task and leak the buffer, whereas the workers finish their tasks.
    Executor executor = request instanceof ProduceRequest ? workers : context.eventLoop();
    return cluster
        .catchUp()
        .thenComposeAsync(
            done -> handler.handle(context, request).thenApply(Message.class::cast), executor);
  }
}
