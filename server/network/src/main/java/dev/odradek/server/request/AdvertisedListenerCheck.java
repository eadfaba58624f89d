package dev.odradek.server.request;

import static dev.odradek.platform.Sanitizer.quote;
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
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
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
 * Detects a wrong {@code advertised.listeners}: it warns when a client has fetched metadata and
 * then never connects to the address that it was given.
 *
 * <p>A broker cannot see which address a client dialled, so it infers it. A client's host has
 * reached the advertised address once it sends a request that is meant for one particular broker,
 * or opens a second connection with the same client id while the first is open. If neither happens
 * within five seconds of a Metadata request, and the address looks unreachable for that host, a
 * warning is logged. Each host is judged at most once for each listener.
 */
public final class AdvertisedListenerCheck implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdvertisedListenerCheck.class);
  private static final long CONNECT_TIMEOUT_MS = 5000;

  /** Once this many hosts are known, no further host is checked. */
  private static final int MAX_HOSTS = 1024;

  private static final int MAX_WARNINGS = 8;

  /** The APIs that clients send to any broker, including over their bootstrap connection. */
  private static final Set<ApiKey> BOOTSTRAP_APIS =
      Set.of(
          API_VERSIONS,
          METADATA,
          SASL_HANDSHAKE,
          SASL_AUTHENTICATE,
          FIND_COORDINATOR,
          DESCRIBE_CLUSTER,
          INIT_PRODUCER_ID);

  private record Host(String listener, InetAddress address) {}

  private record BootstrappedClient(
      ConnectionInfo connectionInfo,
      String clientId,
      BooleanSupplier isConnected,
      Clock.Timer timer) {}

  private final Supplier<ClusterSnapshot> cluster;
  private final AdvertisedEndpoints advertisedEndpoints;
  private final Clock clock;
  private final Map<Host, BootstrappedClient> pending = new HashMap<>();
  private final Set<Host> decided = new HashSet<>();
  private final Set<String> listenersReachedRemotely = new HashSet<>();
  private int warningCount;

  public AdvertisedListenerCheck(
      Supplier<ClusterSnapshot> cluster, AdvertisedEndpoints advertisedEndpoints, Clock clock) {
    this.cluster = cluster;
    this.advertisedEndpoints = advertisedEndpoints;
    this.clock = clock;
  }

  /**
   * Observes a request, and returns true if the connection's later requests have to be observed
   * too. Any thread may call it.
   */
  public synchronized boolean onRequest(
      ConnectionInfo connectionInfo, Request request, BooleanSupplier isConnected) {
    var host = new Host(connectionInfo.listener(), connectionInfo.remote().getAddress());
    if (decided.contains(host)
        || decided.size() + pending.size() >= MAX_HOSTS
        || request.clientId().equals(InterBrokerClient.CLIENT_ID)) {
      return false;
    }
    BootstrappedClient first = pending.get(host);
    boolean isSecondConnection =
        first != null
            && !first.connectionInfo.equals(connectionInfo)
            && first.clientId.equals(request.clientId())
            && first.isConnected.getAsBoolean();
    if (isSecondConnection || !BOOTSTRAP_APIS.contains(request.key())) {
      if (first != null) {
        first.timer.cancel();
      }
      pending.remove(host);
      decided.add(host);
      if (!host.address.isLoopbackAddress()) {
        listenersReachedRemotely.add(host.listener);
      }
      return false;
    }
    if (request.key() == METADATA) {
      Clock.Timer timer =
          first != null ? first.timer : clock.schedule(CONNECT_TIMEOUT_MS, () -> onTimeout(host));
      pending.put(
          host, new BootstrappedClient(connectionInfo, request.clientId(), isConnected, timer));
    }
    return true;
  }

  private synchronized void onTimeout(Host host) {
    BootstrappedClient client = pending.remove(host);
    Endpoint advertised =
        client == null
            ? null
            : advertisedEndpoints.endpointOf(
                cluster.get(), advertisedEndpoints.brokerId(), client.connectionInfo);
    if (client == null
        || advertised == null
        || !looksUnreachable(advertised, client.connectionInfo)) {
      return;
    }
    decided.add(host);
    if (warningCount++ < MAX_WARNINGS) {
      LOG.warn(
          "The client {} from {} was told to connect to {}, and has not come. If it cannot reach that address, give the listener {} one that it can in advertised.listeners (KAFKA_ADVERTISED_LISTENERS in a container). Clients inside and outside a container's network need a listener each.",
          quote(client.clientId),
          host.address.getHostAddress(),
          advertised.address(),
          host.listener);
    }
  }

  @Override
  public synchronized void close() {
    pending.values().forEach(client -> client.timer.cancel());
    pending.clear();
  }

  private boolean looksUnreachable(Endpoint advertised, ConnectionInfo client) {
    boolean isLoopback =
        advertised.host().matches("(?i)localhost|127\\.[\\d.]+|::1|0:0:0:0:0:0:0:1");
    if (isLoopback) {
      return !client.remote().getAddress().isLoopbackAddress()
          || advertised.port() != client.local().getPort();
    }
    // In a cluster, a client may simply not need this broker. So the address is suspect only if no
    // remote client has reached it.
    return cluster.get().brokers().size() == 1
        || !listenersReachedRemotely.contains(client.listener());
  }
}
