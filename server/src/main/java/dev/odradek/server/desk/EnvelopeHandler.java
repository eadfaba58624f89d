package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Envelope, v0. It is not advertised: brokers put their guests' questions in it, and not Kafka's
 * requests.
 */
public record EnvelopeHandler(CompletableFuture<Desk> desk, Executor threads)
    implements ApiHandler<EnvelopeRequest> {
  private static final int MAX_LETTER_BYTES = 8 << 20;

  @Override
  public CompletableFuture<EnvelopeResponse> handle(Caller caller, EnvelopeRequest request) {
    if (!caller.mayOnCluster(CLUSTER_ACTION)) {
      return completedFuture(new EnvelopeResponse().errorCode(CLUSTER_AUTHORIZATION_FAILED));
    }
    if (request.requestData().length > MAX_LETTER_BYTES) {
      return completedFuture(new EnvelopeResponse().errorCode(MESSAGE_TOO_LARGE));
    }
    caller.waiveQuotas();
    return desk.thenApplyAsync(ready -> Letter.answer(request, ready), threads);
  }
}
