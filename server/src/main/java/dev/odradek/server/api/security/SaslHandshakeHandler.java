package dev.odradek.server.api.security;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.security.Login;
import java.util.concurrent.CompletableFuture;

/**
 * SaslHandshake, v0-1. After v0 the messages come in bare frames; after v1, in SaslAuthenticate.
 */
public record SaslHandshakeHandler() implements ApiHandler<SaslHandshakeRequest> {
  @Override
  public CompletableFuture<SaslHandshakeResponse> handle(
      Caller caller, SaslHandshakeRequest request) {
    caller.waiveQuotas();
    Login.Outcome outcome = caller.login().begin(request.mechanism(), caller.version() == 0);
    if (outcome.reason() != null) {
      caller.hangUp(outcome.reason());
    }
    return completedFuture(
        new SaslHandshakeResponse()
            .errorCode(outcome.error())
            .mechanisms(caller.login().mechanisms()));
  }
}
