package dev.odradek.replica.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Seldom;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.Throttle;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Gives each partition that this broker follows to the fetcher for its leader. */
public final class Fetchers implements ClusterListener, AutoCloseable {
  /**
   * What all of a broker's fetchers have in common. The executor gives each task a thread at once.
   */
  record Shared(
      FetchSettings settings,
      ReplicaManager replicas,
      Peers peers,
      Throttle throttle,
      Seldom complaints,
      Clock clock,
      Executor repairs) {}

  private final Shared shared;
  private final Map<Integer, Fetcher> byLeader = new TreeMap<>();

  public Fetchers(
      FetchSettings settings, ReplicaManager replicas, Peers peers, Clock clock, Executor repairs) {
    shared =
        new Shared(
            settings,
            replicas,
            peers,
            new Throttle(settings.receiveRate(), clock),
            new Seldom(clock),
            clock,
            repairs);
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    Map<Integer, List<Partition>> followed =
        snapshot.brokers().size() < 2 && byLeader.isEmpty()
            ? Map.of()
            : shared.replicas().all().stream()
                .collect(
                    groupingBy(
                        partition -> partition.leadership().leader(), TreeMap::new, toList()));
    for (int leader : List.copyOf(byLeader.keySet())) {
      Fetcher fetcher = requireNonNull(byLeader.get(leader));
      if (!followed.containsKey(leader)
          || !fetcher.endpoint().equals(endpointOf(leader, snapshot))) {
        fetcher.close();
        byLeader.remove(leader);
      }
    }
    Registration self = snapshot.brokers().get(shared.settings().brokerId());
    followed.forEach(
        (leader, partitions) -> {
          Endpoint endpoint = endpointOf(leader, snapshot);
          if (endpoint != null && self != null && leader != self.id()) {
            byLeader
                .computeIfAbsent(leader, id -> new Fetcher(endpoint, shared))
                .follow(partitions, self.epoch());
          }
        });
  }

  private @Nullable Endpoint endpointOf(int broker, ClusterSnapshot snapshot) {
    Registration registration = snapshot.brokers().get(broker);
    return registration == null ? null : registration.endpoint(shared.settings().listener());
  }

  @Override
  public synchronized void close() {
    byLeader.values().forEach(Fetcher::close);
    byLeader.clear();
  }
}
