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
import java.util.function.Consumer;

/**
 * Several brokers in one process. They replicate over sockets, and share the metadata store in a
 * {@link LocalClusterDir}.
 */
public final class LocalCluster implements AutoCloseable {
  public static final int MAX_BROKERS = 32;

  private final Teardown teardown = new Teardown();
  private final BrokerHooks hooks;
  private final LocalClusterDir clusterDir;
  private final SortedMap<Integer, Broker> running = new TreeMap<>();

  private LocalCluster(Map<String, String> config, int brokerCount) {
    if (new BrokerConfig(config).nodeId() != 1) {
      throw new StartupException(
          "The brokers of --brokers have the ids from 1. Remove node.id, or --brokers.");
    }
    clusterDir = teardown.register(new LocalClusterDir(config, brokerCount, new LocalDisk()));
    hooks = BrokerHooks.production(teardown.register(new SystemClock()), brokerCount);
    teardown.add(this::stopAll);
  }

  /**
   * Returns once all brokers are serving, or throws {@link StartupException} with nothing left
   * open.
   */
  public static LocalCluster start(Map<String, String> config, int brokerCount) {
    return start(config, brokerCount, Broker::serve);
  }

  static LocalCluster start(Map<String, String> config, int brokerCount, Consumer<Broker> serve) {
    var cluster = new LocalCluster(config, brokerCount);
    try {
      // All brokers register before any serves, or the first would become controller and find the
      // others' partitions offline.
      for (int id = 1; id <= brokerCount; id++) {
        cluster.running.put(id, cluster.register(id));
      }
      cluster.running.values().forEach(serve);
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

  /** Returns the running brokers, in order of id. */
  public synchronized List<Broker> brokers() {
    return List.copyOf(running.values());
  }

  public synchronized void stop(int id) {
    requireNonNull(running.remove(id)).close();
  }

  /** Restarts a stopped broker, or adds a new one. */
  public synchronized Broker start(int id) {
    Broker broker = register(id).serve();
    running.put(id, broker);
    return broker;
  }

  /** No broker sees another stop, so every replica is still in its ISR at the next start. */
  private void stopAll() {
    running.values().forEach(Broker::stopFollowingMetadata);
    running.values().forEach(Broker::close);
  }

  @Override
  public synchronized void close() {
    teardown.run();
  }
}
