package dev.odradek.protocol.interbroker;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Opens connections to other brokers. */
public interface InterBrokerClient {
  /** What a broker calls itself in its requests. Anyone can, so it proves nothing. */
  String CLIENT_ID = "odradek-broker";

  /** Returns at once. Requests wait for the connection, and fail with it. */
  BrokerConnection connect(String host, int port);

  /** One connection. Answers come in the order of their requests. */
  interface BrokerConnection {
    /** Sends the API's highest version. The reader borrows the response's records. */
    <R> CompletableFuture<R> send(ApiKey key, Message request, Function<Message, R> reader);

    CompletableFuture<CloseReason> whenClosed();

    void close();
  }

  /** How a link came to its end. */
  enum CloseReason {
    /** The host answered that nothing listens on the port. */
    REFUSED,
    OTHER
  }
}
