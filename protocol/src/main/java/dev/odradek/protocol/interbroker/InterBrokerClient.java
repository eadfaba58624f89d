package dev.odradek.protocol.interbroker;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Opens inter-broker connections. Tests replace it to simulate the network or inject faults. */
public interface InterBrokerClient {
  /**
   * The client id of inter-broker requests. Any client can send it, so it must not be used to
   * authorize.
   */
  String CLIENT_ID = "odradek-broker";

  /**
   * Returns at once. Requests wait until the connection is established, and fail if it cannot be.
   */
  BrokerConnection connect(String host, int port);

  /** A connection to another broker. Responses arrive in the order of their requests. */
  interface BrokerConnection {
    /**
     * Sends the request in the API's highest version, and completes with what the reader makes of
     * the response. The reader only borrows the response's records.
     */
    <R> CompletableFuture<R> send(ApiKey key, Message request, Function<Message, R> reader);

    CompletableFuture<CloseReason> whenClosed();

    void close();
  }

  /** Why a connection was closed. */
  enum CloseReason {
    /** The host refused the TCP connection: it is up, and nothing listens on the port. */
    REFUSED,
    OTHER
  }
}
