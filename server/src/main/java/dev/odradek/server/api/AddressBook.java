package dev.odradek.server.api;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Says where a client can reach each broker.
 *
 * @param unadvertised this broker's listeners that take any interface and advertise none
 * @param toldLocalhost the IP addresses of clients that are told localhost on those listeners
 */
public record AddressBook(int brokerId, Set<String> unadvertised, Set<String> toldLocalhost) {
  /** Null if the broker is down, or has no listener like the one that the client came through. */
  public @Nullable Endpoint locate(ClusterSnapshot cluster, int broker, Peer client) {
    Registration registration = cluster.brokers().get(broker);
    Endpoint endpoint = registration == null ? null : registration.endpoint(client.listener());
    if (endpoint != null && broker == brokerId && unadvertised.contains(client.listener())) {
      // The address that this client has just reached is the one that is sure to work for it.
      // But one that came through a container's published port may not be able to reach it.
      boolean isBehindPort = toldLocalhost.contains(client.remote().getAddress().getHostAddress());
      return new Endpoint(
          client.listener(),
          isBehindPort ? "localhost" : client.local().getAddress().getHostAddress(),
          endpoint.port());
    }
    return endpoint;
  }

  /** Describes every broker that the client can reach. */
  public <T> List<T> list(
      ClusterSnapshot cluster, Peer client, BiFunction<Registration, Endpoint, T> describe) {
    List<T> reachable = new ArrayList<>();
    for (Registration broker : cluster.brokers().values()) {
      Endpoint endpoint = locate(cluster, broker.id(), client);
      if (endpoint != null) {
        reachable.add(describe.apply(broker, endpoint));
      }
    }
    return reachable;
  }
}
