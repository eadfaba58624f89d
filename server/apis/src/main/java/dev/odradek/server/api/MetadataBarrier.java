package dev.odradek.server.api;

import dev.odradek.metadata.Cluster;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.ApiHandler;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * Has a handler wait until this broker has heard what the others have done. A client that another
 * broker has just answered, or sent here, then meets no older cluster.
 *
 * @param isEnabled false for a broker that is alone
 */
public record MetadataBarrier(Cluster cluster, boolean isEnabled, Executor workers) {
  public <Q extends Message> ApiHandler<Q> always(ApiHandler<Q> handler) {
    return when(request -> true, handler);
  }

  /** For the APIs that clients call all the time. */
  public <Q extends Message> ApiHandler<Q> when(
      Predicate<Q> seemsMisdirected, ApiHandler<Q> handler) {
    return !isEnabled
        ? handler
        : (context, request) ->
            !seemsMisdirected.test(request)
                ? handler.handle(context, request)
                : cluster
                    .catchUp()
                    .thenComposeAsync(
                        done -> handler.handle(context, request).thenApply(Message.class::cast),
                        // A Produce holds its frame until it has run, which a loop that stops would
                        // not do.
                        request instanceof ProduceRequest ? workers : context.eventLoop());
  }
}
