package dev.odradek.server.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.CompletableFuture;

/**
 * SaslAuthenticate, v0-2. It also serves the raw SASL messages that follow SaslHandshake v0. v1
 * adds the session lifetime, for re-authentication (KIP-368).
 */
record SaslAuthenticateHandler() implements ApiHandler<SaslAuthenticateRequest> {
  @Override
  public CompletableFuture<SaslAuthenticateResponse> handle(
      RequestContext context, SaslAuthenticateRequest request) {
    context.exemptFromQuotas();
    return context
        .authenticator()
        .authenticate(request.authBytes(), context.eventLoop())
        .thenApply(outcome -> buildResponse(context, outcome));
  }

  private static SaslAuthenticateResponse buildResponse(
      RequestContext context, SaslServerAuthenticator.Outcome outcome) {
    if (outcome.closeReason() != null) {
      context.closeAfterResponse(outcome.closeReason());
      if (context.version() == Request.RAW_SASL_VERSION) {
        context.sendNoResponse(); // A raw SASL message has no field for an error.
      }
    }
    return new SaslAuthenticateResponse()
        .errorCode(outcome.error())
        .errorMessage(
            switch (outcome.error()) {
              case NONE -> null;
              case ILLEGAL_SASL_STATE ->
                  "No login is under way. Begin one with SaslHandshake, on a listener that has SASL.";
              default -> "Authentication failed: invalid credentials. The broker's log says more.";
            })
        .authBytes(outcome.serverMessage().getBytes(UTF_8))
        .sessionLifetimeMs(outcome.sessionLifetimeMs());
  }
}
