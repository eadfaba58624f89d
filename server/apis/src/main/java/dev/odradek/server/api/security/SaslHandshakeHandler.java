package dev.odradek.server.api.security;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.CompletableFuture;

/**
 * SaslHandshake, v0-1. After v0 the client sends raw SASL messages; after v1 it wraps them in
 * SaslAuthenticate.
 */
record SaslHandshakeHandler() implements ApiHandler<SaslHandshakeRequest> {
  @Override
  public CompletableFuture<SaslHandshakeResponse> handle(
      RequestContext context, SaslHandshakeRequest request) {
    context.exemptFromQuotas();
    SaslServerAuthenticator.Outcome outcome =
        context.authenticator().handshake(request.mechanism(), context.version() == 0);
    if (outcome.closeReason() != null) {
      context.closeAfterResponse(outcome.closeReason());
    }
    return completedFuture(
        new SaslHandshakeResponse()
            .errorCode(outcome.error())
            .mechanisms(context.authenticator().enabledMechanisms()));
  }
}
