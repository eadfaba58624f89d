package dev.odradek.server.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Request;
import dev.odradek.server.security.Login;
import java.util.concurrent.CompletableFuture;

/** SaslAuthenticate, v0-2, and the bare frames before it. v1 says how long the login lasts. */
public record SaslAuthenticateHandler() implements ApiHandler<SaslAuthenticateRequest> {
  @Override
  public CompletableFuture<SaslAuthenticateResponse> handle(
      Caller caller, SaslAuthenticateRequest request) {
    caller.waiveQuotas();
    return caller
        .login()
        .proceed(request.authBytes(), caller.loop())
        .thenApply(outcome -> answer(caller, outcome));
  }

  private static SaslAuthenticateResponse answer(Caller caller, Login.Outcome outcome) {
    if (outcome.reason() != null) {
      caller.hangUp(outcome.reason());
      if (caller.version() == Request.BARE) {
        caller.sendNoResponse(); // A bare frame has no place for an error.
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
        .authBytes(outcome.reply().getBytes(UTF_8))
        .sessionLifetimeMs(outcome.lifetimeMs());
  }
}
