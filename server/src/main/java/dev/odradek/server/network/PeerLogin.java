package dev.odradek.server.network;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.security.Passport;
import dev.odradek.server.security.sasl.Candidate;
import dev.odradek.server.security.sasl.LoginRefused;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** This broker's login on one connection to another. */
record PeerLogin(Passport passport, Sender sender, Executor workers) {
  /** Sends a request ahead of those that wait for the login. */
  interface Sender {
    CompletableFuture<Message> send(ApiKey key, Message request);
  }

  /** Gives the login's lifetime, or 0. It fails with {@link LoginRefused} if it is refused. */
  CompletableFuture<Long> run() {
    return sender
        .send(ApiKey.SASL_HANDSHAKE, new SaslHandshakeRequest().mechanism(passport.mechanism()))
        .thenComposeAsync(
            answer -> {
              ErrorCode error = ((SaslHandshakeResponse) answer).errorCode();
              return error == NONE
                  ? converse(passport.candidates().get(), new SaslAuthenticateResponse())
                  : CompletableFuture.failedFuture(
                      new LoginRefused("it answers " + error + " to " + passport.mechanism()));
            },
            workers);
  }

  private CompletableFuture<Long> converse(Candidate candidate, SaslAuthenticateResponse last) {
    try {
      if (last.errorCode() != NONE) {
        throw new LoginRefused("it answers " + quote(last.errorMessage()));
      }
      String message = candidate.next(new String(last.authBytes(), UTF_8));
      return message == null
          ? completedFuture(last.sessionLifetimeMs())
          : sender
              .send(
                  ApiKey.SASL_AUTHENTICATE,
                  new SaslAuthenticateRequest().authBytes(message.getBytes(UTF_8)))
              .thenComposeAsync(
                  answer -> converse(candidate, (SaslAuthenticateResponse) answer), workers);
    } catch (LoginRefused e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
