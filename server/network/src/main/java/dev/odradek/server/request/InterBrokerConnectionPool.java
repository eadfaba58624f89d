package dev.odradek.server.request;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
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
 * A pool of connections to the other brokers, for one kind of request. A broker serves a
 * connection's requests one at a time, so each request in flight gets a connection of its own, up
 * to 16 for each broker. Beyond that it joins the least busy one. Any thread may call it.
 */
public final class InterBrokerConnectionPool implements AutoCloseable {
  private static final int MAX_CONNECTIONS_PER_BROKER = 16;

  /** Longer than any handler delays such a request. */
  private static final long TIMEOUT_MS = 20_000;

  /**
   * A connection to one incarnation of a broker, and the results of the requests in flight on it.
   */
  private record PooledConnection(
      int broker,
      int brokerEpoch,
      InterBrokerClient.BrokerConnection connection,
      List<CompletableFuture<?>> inFlight) {}

  private final int brokerId;
  private final String listener;
  private final Supplier<ClusterSnapshot> cluster;
  private final InterBrokerClient interBrokerClient;
  private final Clock clock;
  private final List<PooledConnection> connections = new ArrayList<>();
  private boolean isClosed;

  public InterBrokerConnectionPool(
      int brokerId,
      String listener,
      Supplier<ClusterSnapshot> cluster,
      InterBrokerClient interBrokerClient,
      Clock clock) {
    this.brokerId = brokerId;
    this.listener = listener;
    this.cluster = cluster;
    this.interBrokerClient = interBrokerClient;
    this.clock = clock;
  }

  public boolean isSelf(int broker) {
    return broker == brokerId;
  }

  /**
   * Sends a request. The result fails if the broker cannot be reached or does not respond in time,
   * and so do the other requests on the same connection.
   */
  public <R> CompletableFuture<R> send(int broker, ApiKey key, Message request, Class<R> type) {
    var result = new CompletableFuture<R>();
    PooledConnection pooled = acquire(broker, result);
    if (pooled == null) {
      return CompletableFuture.failedFuture(new IOException("broker " + broker + " is away"));
    }
    Clock.Timer timer = clock.schedule(TIMEOUT_MS, () -> closeMatching(pooled::equals));
    pooled
        .connection()
        .send(key, request, type::cast)
        .whenComplete(
            (response, failure) -> {
              if (failure == null) {
                result.complete(response);
              } else {
                closeMatching(pooled::equals);
              }
            });
    return result.whenComplete(
        (response, failure) -> {
          timer.cancel();
          release(pooled, result);
        });
  }

  private synchronized @Nullable PooledConnection acquire(
      int broker, CompletableFuture<?> request) {
    BrokerRegistration target = cluster.get().brokers().get(broker);
    Endpoint endpoint = target == null ? null : target.endpoint(listener);
    if (isClosed || target == null || endpoint == null) {
      return null;
    }
    connections.removeIf(
        pooled -> pooled.inFlight().isEmpty() && pooled.connection().whenClosed().isDone());
    List<PooledConnection> open =
        connections.stream().filter(pooled -> pooled.broker() == broker).toList();
    PooledConnection pooled =
        open.stream().min(Comparator.comparingInt(each -> each.inFlight().size())).orElse(null);
    if (pooled == null
        || (!pooled.inFlight().isEmpty() && open.size() < MAX_CONNECTIONS_PER_BROKER)) {
      pooled =
          new PooledConnection(
              broker,
              target.epoch(),
              interBrokerClient.connect(endpoint.host(), endpoint.port()),
              new ArrayList<>());
      connections.add(pooled);
    }
    pooled.inFlight().add(request);
    return pooled;
  }

  private synchronized void release(PooledConnection pooled, CompletableFuture<?> request) {
    pooled.inFlight().removeIf(each -> each == request);
  }

  /**
   * Closes the connections to brokers that have left or restarted. A host that has died closes no
   * connection, so its requests would otherwise wait for their timeout.
   */
  public void onChange(ClusterSnapshot snapshot) {
    closeMatching(pooled -> snapshot.brokerEpoch(pooled.broker()) != pooled.brokerEpoch());
  }

  private void closeMatching(Predicate<PooledConnection> which) {
    List<PooledConnection> closing;
    List<CompletableFuture<?>> requests = new ArrayList<>();
    synchronized (this) {
      closing = connections.stream().filter(which).toList();
      connections.removeAll(closing);
      closing.forEach(pooled -> requests.addAll(pooled.inFlight()));
    }
    closing.forEach(pooled -> pooled.connection().close());
    requests.forEach(
        request -> request.completeExceptionally(new IOException("the connection has ended")));
  }

  @Override
  public void close() {
    synchronized (this) {
      isClosed = true;
    }
    closeMatching(pooled -> true);
  }
}
