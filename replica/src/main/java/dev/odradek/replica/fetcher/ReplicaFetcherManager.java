package dev.odradek.replica.fetcher;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.ReplicationThrottle;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link ReplicaFetcher} for each leader that this broker follows, and assigns partitions
 * to them on each snapshot.
 */
public final class ReplicaFetcherManager implements ClusterListener, AutoCloseable {
  /**
   * What all of a broker's fetchers share. {@code repairExecutor} must give each task a thread at
   * once.
   */
  record Shared(
      ReplicaFetcherConfig config,
      ReplicaManager replicas,
      InterBrokerClient interBrokerClient,
      ReplicationThrottle throttle,
      LogRateLimiter warningLimiter,
      Clock clock,
      Executor repairExecutor) {}

  private final Shared shared;
  private final Map<Integer, ReplicaFetcher> byLeader = new TreeMap<>();

  public ReplicaFetcherManager(
      ReplicaFetcherConfig config,
      ReplicaManager replicas,
      InterBrokerClient interBrokerClient,
      Clock clock,
      Executor repairExecutor) {
    shared =
        new Shared(
            config,
            replicas,
            interBrokerClient,
            new ReplicationThrottle(config.followerThrottledRate(), clock),
            new LogRateLimiter(clock),
            clock,
            repairExecutor);
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    Map<Integer, List<Partition>> followed =
        snapshot.brokers().size() < 2 && byLeader.isEmpty()
            ? Map.of()
            : shared.replicas().all().stream()
                .collect(
                    groupingBy(
                        partition -> partition.leaderAndIsr().leader(), TreeMap::new, toList()));
    for (int leader : List.copyOf(byLeader.keySet())) {
      ReplicaFetcher fetcher = requireNonNull(byLeader.get(leader));
      if (!followed.containsKey(leader)
          || !fetcher.endpoint().equals(endpointOf(leader, snapshot))) {
        fetcher.close();
        byLeader.remove(leader);
      }
    }
    BrokerRegistration self = snapshot.brokers().get(shared.config().brokerId());
    followed.forEach(
        (leader, partitions) -> {
          Endpoint endpoint = endpointOf(leader, snapshot);
          if (endpoint != null && self != null && leader != self.id()) {
            byLeader
                .computeIfAbsent(leader, id -> new ReplicaFetcher(endpoint, shared))
                .setPartitions(partitions, self.epoch());
          }
        });
  }

  private @Nullable Endpoint endpointOf(int broker, ClusterSnapshot snapshot) {
    BrokerRegistration registration = snapshot.brokers().get(broker);
    return registration == null
        ? null
        : registration.endpoint(shared.config().interBrokerListener());
  }

  @Override
  public synchronized void close() {
    byLeader.values().forEach(ReplicaFetcher::close);
    byLeader.clear();
  }
}
