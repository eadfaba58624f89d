package dev.odradek.server.lab.fault;

import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.interbroker.InterBrokerClient.BrokerConnection;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Wraps a broker's inter-broker client so that a test can partition the network. A request to an
 * unreachable broker waits until it is reachable. A response from one is lost together with its
 * connection.
 */
public record FaultyInterBrokerClient(
    InterBrokerClient delegate, PauseGate pauseGate, Reachability reachability)
    implements InterBrokerClient {
  /**
   * Decides which requests get through. When its decision may have changed, call {@link
   * PauseGate#recheck}.
   */
  public interface Reachability {
    boolean canReach(int port, ApiKey api);
  }

  @Override
  public BrokerConnection connect(String host, int port) {
    BrokerConnection connection = delegate.connect(host, port);
    connection.whenClosed().thenRun(pauseGate::recheck);
    return new BrokerConnection() {
      @Override
      public <R> CompletableFuture<R> send(
          ApiKey api, Message request, Function<Message, R> reader) {
        Function<Message, R> guarded =
            response -> {
              if (!reachability.canReach(port, api)) {
                throw new UncheckedIOException(new IOException("the link was broken on purpose"));
              }
              return reader.apply(response);
            };
        return pauseGate
            .until(() -> reachability.canReach(port, api) || connection.whenClosed().isDone())
            .thenCompose(
                isAlive -> {
                  if (!isAlive) {
                    connection.close();
                  }
                  return connection.send(api, request, guarded);
                });
      }

      @Override
      public CompletableFuture<CloseReason> whenClosed() {
        return connection.whenClosed();
      }

      @Override
      public void close() {
        connection.close();
      }
    };
  }
}
