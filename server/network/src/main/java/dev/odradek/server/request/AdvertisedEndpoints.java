package dev.odradek.server.request;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Says where a client can reach each broker.
 *
 * @param unadvertisedListeners this broker's listeners that take any interface and advertise none
 * @param localhostClients the IP addresses of clients that are told localhost on those listeners
 */
public record AdvertisedEndpoints(
    int brokerId, Set<String> unadvertisedListeners, Set<String> localhostClients) {
  /** Null if the broker is down, or has no listener like the one that the client came through. */
  public @Nullable Endpoint endpointOf(ClusterSnapshot cluster, int broker, ConnectionInfo client) {
    BrokerRegistration registration = cluster.brokers().get(broker);
    Endpoint endpoint = registration == null ? null : registration.endpoint(client.listener());
    if (endpoint != null
        && broker == brokerId
        && unadvertisedListeners.contains(client.listener())) {
      // The address that this client has just reached is the one that is sure to work for it.
      // But one that came through a container's published port may not be able to reach it.
      boolean isBehindPublishedPort =
          localhostClients.contains(client.remote().getAddress().getHostAddress());
      return new Endpoint(
          client.listener(),
          isBehindPublishedPort ? "localhost" : client.local().getAddress().getHostAddress(),
          endpoint.port());
    }
    return endpoint;
  }

  /** Describes every broker that the client can reach. */
  public <T> List<T> describeReachable(
      ClusterSnapshot cluster,
      ConnectionInfo client,
      BiFunction<BrokerRegistration, Endpoint, T> describe) {
    List<T> reachable = new ArrayList<>();
    for (BrokerRegistration broker : cluster.brokers().values()) {
      Endpoint endpoint = endpointOf(cluster, broker.id(), client);
      if (endpoint != null) {
        reachable.add(describe.apply(broker, endpoint));
      }
    }
    return reachable;
  }
}
