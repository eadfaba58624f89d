package dev.odradek.server.broker;

import static java.util.Objects.requireNonNull;

import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.config.BrokerConfig;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Several brokers in one process, which replicate over sockets and have a {@link LocalClusterDir}.
 */
public final class LocalCluster implements AutoCloseable {
  public static final int MAX_BROKERS = 32;

  private final Teardown teardown = new Teardown();
  private final BrokerHooks hooks;
  private final LocalClusterDir clusterDir;
  private final SortedMap<Integer, Broker> running = new TreeMap<>();

  private LocalCluster(Map<String, String> config, int brokerCount) {
    clusterDir = teardown.register(new LocalClusterDir(config, brokerCount, new LocalDisk()));
    hooks = BrokerHooks.production(teardown.register(new SystemClock()), brokerCount);
    teardown.add(this::stopAll);
  }

  /** Returns once all serve, or throws {@link StartupException} with nothing left open. */
  public static LocalCluster start(Map<String, String> config, int brokerCount) {
    var cluster = new LocalCluster(config, brokerCount);
    try {
      // All are registered before any acts, or the first would find the others' partitions offline.
      for (int id = 1; id <= brokerCount; id++) {
        cluster.running.put(id, cluster.register(id));
      }
      cluster.running.values().forEach(Broker::serve);
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  private Broker register(int id) {
    return Broker.register(
        new BrokerConfig(clusterDir.propertiesOf(id)), hooks, clusterDir::newSession);
  }

  /** Those that are running, by id. */
  public synchronized List<Broker> brokers() {
    return List.copyOf(running.values());
  }

  public synchronized void stop(int id) {
    requireNonNull(running.remove(id)).close();
  }

  /** Starts a broker that was stopped, or one more. */
  public synchronized Broker start(int id) {
    Broker broker = register(id).serve();
    running.put(id, broker);
    return broker;
  }

  /** None hears of another's stop, so all are still in sync at the next start. */
  private void stopAll() {
    running.values().forEach(Broker::stopFollowingMetadata);
    running.values().forEach(Broker::close);
  }

  @Override
  public synchronized void close() {
    teardown.run();
  }
}
