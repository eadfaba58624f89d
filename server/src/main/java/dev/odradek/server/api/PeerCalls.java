package dev.odradek.server.api;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one kind of request to other brokers. A broker serves a connection's requests one at a
 * time, so each that is under way gets a connection of its own, up to a limit.
 */
public final class PeerCalls implements AutoCloseable {
  private static final int MAX_LINKS_PER_BROKER = 16;

  /** Longer than any handler holds such a request. */
  private static final long TIMEOUT_MS = 20_000;

  /** A connection, and the calls that wait for it. */
  private record Line(
      int broker, int brokerEpoch, Peers.Link link, List<CompletableFuture<?>> calls) {}

  private final int brokerId;
  private final String listener;
  private final Supplier<ClusterSnapshot> cluster;
  private final Peers peers;
  private final Clock clock;
  private final List<Line> lines = new ArrayList<>();
  private boolean isClosed;

  public PeerCalls(
      int brokerId, String listener, Supplier<ClusterSnapshot> cluster, Peers peers, Clock clock) {
    this.brokerId = brokerId;
    this.listener = listener;
    this.cluster = cluster;
    this.peers = peers;
    this.clock = clock;
  }

  public boolean isSelf(int broker) {
    return broker == brokerId;
  }

  /** Fails if the broker cannot be reached, or does not answer in time. */
  public <R> CompletableFuture<R> call(int broker, ApiKey key, Message request, Class<R> type) {
    var result = new CompletableFuture<R>();
    Line line = board(broker, result);
    if (line == null) {
      return CompletableFuture.failedFuture(new IOException("broker " + broker + " is away"));
    }
    Clock.Timer timer = clock.schedule(TIMEOUT_MS, () -> drop(line::equals));
    line.link()
        .call(key, request, type::cast)
        .whenComplete(
            (response, failure) -> {
              if (failure == null) {
                result.complete(response);
              } else {
                drop(line::equals);
              }
            });
    return result.whenComplete(
        (response, failure) -> {
          timer.cancel();
          leave(line, result);
        });
  }

  private synchronized @Nullable Line board(int broker, CompletableFuture<?> call) {
    Registration target = cluster.get().brokers().get(broker);
    Endpoint endpoint = target == null ? null : target.endpoint(listener);
    if (isClosed || target == null || endpoint == null) {
      return null;
    }
    lines.removeIf(line -> line.calls().isEmpty() && line.link().whenEnded().isDone());
    List<Line> open = lines.stream().filter(line -> line.broker() == broker).toList();
    Line line =
        open.stream().min(Comparator.comparingInt(each -> each.calls().size())).orElse(null);
    if (line == null || (!line.calls().isEmpty() && open.size() < MAX_LINKS_PER_BROKER)) {
      line =
          new Line(
              broker,
              target.epoch(),
              peers.connect(endpoint.host(), endpoint.port()),
              new ArrayList<>());
      lines.add(line);
    }
    line.calls().add(call);
    return line;
  }

  private synchronized void leave(Line line, CompletableFuture<?> call) {
    line.calls().removeIf(each -> each == call);
  }

  /** Gives up on brokers that have gone, as a lost host would leave its calls to time out. */
  public void onChange(ClusterSnapshot snapshot) {
    drop(line -> snapshot.epochOf(line.broker()) != line.brokerEpoch());
  }

  private void drop(Predicate<Line> which) {
    List<Line> dropped;
    List<CompletableFuture<?>> calls = new ArrayList<>();
    synchronized (this) {
      dropped = lines.stream().filter(which).toList();
      lines.removeAll(dropped);
      dropped.forEach(line -> calls.addAll(line.calls()));
    }
    dropped.forEach(line -> line.link().close());
    calls.forEach(call -> call.completeExceptionally(new IOException("the connection has ended")));
  }

  @Override
  public void close() {
    synchronized (this) {
      isClosed = true;
    }
    drop(line -> true);
  }
}
