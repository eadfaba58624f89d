package dev.odradek.server.network;

import static dev.odradek.platform.Sanitizer.quote;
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
import dev.odradek.server.security.InterBrokerCredentials;
import dev.odradek.server.security.sasl.AuthenticationException;
import dev.odradek.server.security.sasl.SaslClientMechanism;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Authenticates this broker on one outgoing connection: a SaslHandshake, and then SaslAuthenticate
 * requests until the mechanism is done.
 *
 * @param workers runs the mechanism's steps, which may hash a password or fetch a token
 */
record SaslClientAuthenticator(
    InterBrokerCredentials credentials, Sender sender, Executor workers) {
  /** Sends a request ahead of those that are waiting for the authentication. */
  interface Sender {
    CompletableFuture<Message> send(ApiKey key, Message request);
  }

  /**
   * Completes with the session's lifetime in milliseconds, or 0 if it never expires. Fails with
   * {@link AuthenticationException} if either side rejects the other.
   */
  CompletableFuture<Long> authenticate() {
    return sender
        .send(ApiKey.SASL_HANDSHAKE, new SaslHandshakeRequest().mechanism(credentials.mechanism()))
        .thenComposeAsync(
            response -> {
              ErrorCode error = ((SaslHandshakeResponse) response).errorCode();
              return error == NONE
                  ? exchangeMessages(
                      credentials.clientFactory().get(), new SaslAuthenticateResponse())
                  : CompletableFuture.failedFuture(
                      new AuthenticationException(
                          "it answers " + error + " to " + credentials.mechanism()));
            },
            workers);
  }

  private CompletableFuture<Long> exchangeMessages(
      SaslClientMechanism saslClient, SaslAuthenticateResponse last) {
    try {
      if (last.errorCode() != NONE) {
        throw new AuthenticationException("it answers " + quote(last.errorMessage()));
      }
      String message = saslClient.evaluateChallenge(new String(last.authBytes(), UTF_8));
      return message == null
          ? completedFuture(last.sessionLifetimeMs())
          : sender
              .send(
                  ApiKey.SASL_AUTHENTICATE,
                  new SaslAuthenticateRequest().authBytes(message.getBytes(UTF_8)))
              .thenComposeAsync(
                  response -> exchangeMessages(saslClient, (SaslAuthenticateResponse) response),
                  workers);
    } catch (AuthenticationException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
