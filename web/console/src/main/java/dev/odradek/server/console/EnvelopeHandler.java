package dev.odradek.server.console;

import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.console.query.QueryEnvelope;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Envelope, v0, which is not advertised. Kafka forwards admin requests to its controller in it.
 * Here it carries the console's queries between brokers.
 */
public record EnvelopeHandler(CompletableFuture<ConsoleBackend> backend, Executor executor)
    implements ApiHandler<EnvelopeRequest> {
  private static final int MAX_QUERY_BYTES = 8 << 20;

  @Override
  public CompletableFuture<EnvelopeResponse> handle(
      RequestContext context, EnvelopeRequest request) {
    if (!context.authorizeOnCluster(CLUSTER_ACTION)) {
      return completedFuture(new EnvelopeResponse().errorCode(CLUSTER_AUTHORIZATION_FAILED));
    }
    if (request.requestData().length > MAX_QUERY_BYTES) {
      return completedFuture(new EnvelopeResponse().errorCode(MESSAGE_TOO_LARGE));
    }
    context.exemptFromQuotas();
    return backend.thenApplyAsync(
        ready -> QueryEnvelope.serve(request, ready.queryDispatcher()), executor);
  }
}
