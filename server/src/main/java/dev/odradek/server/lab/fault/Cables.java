package dev.odradek.server.lab.fault;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.peer.Peers.Link;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One broker's connections to the others. A call that cannot pass waits, and a response that cannot
 * is lost with its connection.
 */
public record Cables(Peers peers, Grip grip, Passage passage) implements Peers {
  /** Says what can pass. The grip has to review when that changes. */
  public interface Passage {
    boolean isOpen(int port, ApiKey api);
  }

  @Override
  public Link connect(String host, int port) {
    Link link = peers.connect(host, port);
    link.whenEnded().thenRun(grip::review);
    return new Link() {
      @Override
      public <R> CompletableFuture<R> call(
          ApiKey api, Message request, Function<Message, R> reader) {
        Function<Message, R> guarded =
            response -> {
              if (!passage.isOpen(port, api)) {
                throw new UncheckedIOException(new IOException("the link was broken on purpose"));
              }
              return reader.apply(response);
            };
        return grip.until(() -> passage.isOpen(port, api) || link.whenEnded().isDone())
            .thenCompose(
                isAlive -> {
                  if (!isAlive) {
                    link.close();
                  }
                  return link.call(api, request, guarded);
                });
      }

      @Override
      public CompletableFuture<Ending> whenEnded() {
        return link.whenEnded();
      }

      @Override
      public void close() {
        link.close();
      }
    };
  }
}
