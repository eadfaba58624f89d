package dev.odradek.server.api;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.message.ApiKey.API_VERSIONS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_CLUSTER;
import static dev.odradek.protocol.message.ApiKey.FIND_COORDINATOR;
import static dev.odradek.protocol.message.ApiKey.INIT_PRODUCER_ID;
import static dev.odradek.protocol.message.ApiKey.METADATA;
import static dev.odradek.protocol.message.ApiKey.SASL_AUTHENTICATE;
import static dev.odradek.protocol.message.ApiKey.SASL_HANDSHAKE;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices clients that are told the broker's address and never come to it, and says what to mend.
 *
 * <p>The address that a client dialled cannot be seen. But it has arrived once its host sends a
 * request that is meant for one particular broker, or it opens a second connection beside its
 * first.
 */
public final class Arrivals implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Arrivals.class);
  private static final long PATIENCE_MS = 5000;

  /** Past these, it stops watching. */
  private static final int MAX_HOSTS = 1024;

  private static final int MAX_HINTS = 8;

  /** What clients send to whichever broker they have at hand. */
  private static final Set<ApiKey> UNADDRESSED =
      Set.of(
          API_VERSIONS,
          METADATA,
          SASL_HANDSHAKE,
          SASL_AUTHENTICATE,
          FIND_COORDINATOR,
          DESCRIBE_CLUSTER,
          INIT_PRODUCER_ID);

  private record Host(String listener, InetAddress address) {}

  private record Asker(
      Peer peer, String clientId, BooleanSupplier isConnected, Clock.Timer timer) {}

  private final Supplier<ClusterSnapshot> cluster;
  private final AddressBook addresses;
  private final Clock clock;
  private final Map<Host, Asker> awaited = new HashMap<>();
  private final Set<Host> settled = new HashSet<>();
  private final Set<String> reachedFromAfar = new HashSet<>();
  private int hints;

  public Arrivals(Supplier<ClusterSnapshot> cluster, AddressBook addresses, Clock clock) {
    this.cluster = cluster;
    this.addresses = addresses;
    this.clock = clock;
  }

  /** Returns whether the connection's later requests matter. Any thread may call it. */
  public synchronized boolean note(Peer peer, Request request, BooleanSupplier isConnected) {
    var host = new Host(peer.listener(), peer.remote().getAddress());
    if (settled.contains(host)
        || settled.size() + awaited.size() >= MAX_HOSTS
        || request.clientId().equals(Peers.CLIENT_ID)) {
      return false;
    }
    Asker first = awaited.get(host);
    boolean isSecondConnection =
        first != null
            && !first.peer.equals(peer)
            && first.clientId.equals(request.clientId())
            && first.isConnected.getAsBoolean();
    if (isSecondConnection || !UNADDRESSED.contains(request.key())) {
      if (first != null) {
        first.timer.cancel();
      }
      awaited.remove(host);
      settled.add(host);
      if (!host.address.isLoopbackAddress()) {
        reachedFromAfar.add(host.listener);
      }
      return false;
    }
    if (request.key() == METADATA) {
      Clock.Timer timer =
          first != null ? first.timer : clock.schedule(PATIENCE_MS, () -> giveUpOn(host));
      awaited.put(host, new Asker(peer, request.clientId(), isConnected, timer));
    }
    return true;
  }

  private synchronized void giveUpOn(Host host) {
    Asker asker = awaited.remove(host);
    Endpoint told =
        asker == null ? null : addresses.locate(cluster.get(), addresses.brokerId(), asker.peer);
    if (asker == null || told == null || !isSuspect(told, asker.peer)) {
      return;
    }
    settled.add(host);
    if (hints++ < MAX_HINTS) {
      LOG.warn(
          "The client {} from {} was told to connect to {}, and has not come. If it cannot reach that address, give the listener {} one that it can in advertised.listeners (KAFKA_ADVERTISED_LISTENERS in a container). Clients inside and outside a container's network need a listener each.",
          quote(asker.clientId),
          host.address.getHostAddress(),
          told.address(),
          host.listener);
    }
  }

  @Override
  public synchronized void close() {
    awaited.values().forEach(asker -> asker.timer.cancel());
    awaited.clear();
  }

  private boolean isSuspect(Endpoint told, Peer client) {
    boolean isOfLoopback = told.host().matches("(?i)localhost|127\\.[\\d.]+|::1|0:0:0:0:0:0:0:1");
    if (isOfLoopback) {
      return !client.remote().getAddress().isLoopbackAddress()
          || told.port() != client.local().getPort();
    }
    // In a cluster, a client may simply have no business with this broker.
    return cluster.get().brokers().size() == 1 || !reachedFromAfar.contains(client.listener());
  }
}
