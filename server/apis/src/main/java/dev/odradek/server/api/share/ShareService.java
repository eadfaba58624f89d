package dev.odradek.server.api.share;

import dev.odradek.coordinator.ShareCoordinator;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.server.config.ShareConfigKeys;
import dev.odradek.server.request.InterBrokerConnectionPool;
import org.jspecify.annotations.Nullable;

/**
 * A broker's share groups. It builds and loads nothing until a request or the state topic needs it.
 */
public final class ShareService implements ClusterListener, AutoCloseable {
  /** What exists once share groups are in use. */
  public record Components(
      ShareCoordinator coordinator,
      InterBrokerConnectionPool connections,
      ShareGroupOffsets offsets,
      SharePartitions partitions,
      ShareSessions sessions) {
    static Components of(ShareDependencies broker) {
      var coordinator =
          new ShareCoordinator(
              broker.coordinatorContext(), broker.cluster()::latestSnapshot, broker.workers());
      InterBrokerConnectionPool connections = broker.connections().get();
      var state = new ShareStateClient(broker, coordinator, connections);
      var memory = new ShareMemory(broker.coordinatorContext().heapBytes() / 16);
      var partitions =
          new SharePartitions(
              new SharePartition.Shared(
                  broker,
                  state,
                  new DeadLetterWriter(broker, connections),
                  memory,
                  new ShareCounters(),
                  new LogRateLimiter(broker.clock())));
      return new Components(
          coordinator,
          connections,
          new ShareGroupOffsets(broker, state, connections),
          partitions,
          new ShareSessions(
              partitions, memory, broker.config().get().get(ShareConfigKeys.MAX_SHARE_SESSIONS)));
    }
  }

  private final ShareDependencies broker;
  private volatile @Nullable Components components;

  public ShareService(ShareDependencies broker) {
    this.broker = broker;
  }

  /** Returns null if share groups have not been used since the broker started. */
  public @Nullable Components componentsIfUsed() {
    return components;
  }

  public Components components() {
    Components existing = components;
    return existing != null ? existing : create();
  }

  private synchronized Components create() {
    Components existing = components;
    Components result = existing != null ? existing : Components.of(broker);
    components = result;
    return result;
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    if (components != null || snapshot.topic(Topic.SHARE_GROUP_STATE) != null) {
      components().connections().onChange(snapshot);
      components().coordinator().onChange(snapshot);
    }
  }

  /** Call it after the replicas have stopped. */
  @Override
  public void close() {
    Components existing = components;
    if (existing != null) {
      existing.partitions().close();
      existing.coordinator().close();
      existing.connections().close();
    }
  }
}
