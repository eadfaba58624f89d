package dev.odradek.metadata.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerZNodeState;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.layout.PartitionStateZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a broker into the cluster, keeps it registered while it lives, and announces its stop.
 *
 * <p>The version of its epoch node is its epoch, and the node's data names the process that holds
 * the id. A process that was fenced has lost nothing and simply registers again, unless another has
 * held its id since: what the cluster believes of that id is then no longer true of this one's
 * logs.
 */
public final class BrokerLifecycle implements Cluster.SnapshotValidator {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerLifecycle.class);

  /** What a broker found in its data folder. */
  public interface LocalLogs {
    /** The broker epoch that last used the folder, if it stopped cleanly. */
    OptionalLong cleanShutdownEpoch();

    LogEnd logEndOf(TopicPartition partition, Uuid topicId);

    /** It has been away. Of these topics, what it has and is no longer meant to can be deleted. */
    void onRegistered(Set<Uuid> releasedTopics);
  }

  private final MetadataStore store;
  private final BrokerRegistration self;
  private final LocalLogs localLogs;
  private final Clock clock;
  private final Consumer<String> onIdTaken;
  private final String incarnationId = Uuid.random().toString();

  /**
   * Topics that could not be read when it had to step down from them, and whether it lost nothing.
   */
  private final Map<String, Boolean> deferredResignations = new TreeMap<>();

  private volatile int epoch = -1;
  private long sessionId;
  private boolean hasNewLogDir;
  private boolean isShuttingDown;

  /** The last argument is given the reason, if the broker ever has to stop for good. */
  public BrokerLifecycle(
      MetadataStore store,
      BrokerRegistration self,
      LocalLogs localLogs,
      Clock clock,
      Consumer<String> onIdTaken) {
    this.store = store;
    this.self = self;
    this.localLogs = localLogs;
    this.clock = clock;
    this.onIdTaken = onIdTaken;
  }

  /** A registration with this broker's own data folder is a leftover; any other is a rival's. */
  public static BrokerZNodeState requireFreeId(MetadataStore store, int id, Uuid directoryId) {
    BrokerZNodeState state = BrokerZNodeState.read(store, id);
    BrokerRegistration holder = state.registration();
    if (isHeldByOther(state, directoryId)) {
      throw new StartupException(
          "Another broker of this cluster has the id %d%s. Nothing was changed. Give this one another broker.id, or stop that one. If it has just died, try again when its session has expired."
              .formatted(id, holder == null ? "" : ", at " + holder.endpoints().get(0).address()));
    }
    return state;
  }

  private static boolean isHeldByOther(BrokerZNodeState state, Uuid directoryId) {
    BrokerRegistration holder = state.registration();
    return state.isRegistered() && (holder == null || !holder.directoryId().equals(directoryId));
  }

  /**
   * Gives the session of a broker that had this id and another folder the time to expire. It
   * replaces the store's listener, so it has to come before anything else watches the store.
   */
  public static void awaitFreeId(
      MetadataStore store, int id, Uuid directoryId, Clock clock, long timeoutMs)
      throws InterruptedIOException {
    if (!isHeldByOther(BrokerZNodeState.read(store, id), directoryId)) {
      return;
    }
    LOG.info("Broker {} is registered with another data folder. Waiting for that to expire", id);
    var changes = new Semaphore(0);
    store.watch(path -> changes.release());
    long deadlineMs = clock.monotonicMs() + timeoutMs;
    try {
      while (isHeldByOther(BrokerZNodeState.read(store, id), directoryId)
          && clock.monotonicMs() < deadlineMs
          && changes.tryAcquire(deadlineMs - clock.monotonicMs(), MILLISECONDS)) {
        changes.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Broker " + id + " was still registered");
    } finally {
      store.watch(path -> {});
    }
  }

  public int epoch() {
    return epoch;
  }

  /** For the mark of a clean stop. There is none while a crash has yet to be owned up to. */
  public OptionalLong epochForCleanShutdown() {
    return epoch < 0 || deferredResignations.containsValue(false)
        ? OptionalLong.empty()
        : OptionalLong.of(epoch);
  }

  /** Ends the broker's earlier life, and registers it. */
  public void join(String clusterId, boolean isAnyLogDirNew) {
    hasNewLogDir = isAnyLogDirNew;
    BrokerZNodeState previous;
    do {
      previous = requireFreeId(store, self.id(), self.directoryId());
    } while (!store.write(previous.fence(incarnationId)));
    if (isAnyLogDirNew && previous.epoch() >= 0) {
      LOG.warn(
          "Broker {} has run before, but has a new data folder. What it lacks is copied from other replicas, and a partition that has none starts again empty. If that is a mistake, stop it and check log.dirs.",
          self.id());
    }
    boolean wasClean = localLogs.cleanShutdownEpoch().equals(OptionalLong.of(previous.epoch()));
    ClusterSnapshot snapshot;
    do {
      requireOwnId(BrokerZNodeState.read(store, self.id()));
      snapshot = new SnapshotReader(store).readAll(ClusterSnapshot.empty(clusterId));
    } while (!resignPartitions(
        snapshot.topics().values(), previous.epoch() + 1, topic -> wasClean));
    snapshot.metadataErrors().keySet().forEach(name -> deferredResignations.put(name, wasClean));
    register();
  }

  private boolean resignPartitions(
      Collection<Topic> topics, int ownEpoch, Predicate<Topic> lostNothing) {
    int controllerEpoch = PartitionStateZNodes.controllerEpoch(store);
    var writes =
        new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.brokerEpoch(self.id()), ownEpoch));
    for (Topic topic : topics) {
      for (PartitionRegistration partition : topic.partitions()) {
        if (partition.replicas().contains(self.id())) {
          LogEnd end =
              localLogs.logEndOf(new TopicPartition(topic.name(), partition.index()), topic.id());
          end = hasNewLogDir && end.equals(LogEnd.MISSING) ? LogEnd.WIPED : end;
          LeaderAndIsr next =
              LeaderElection.afterRestart(
                  self.id(), partition.leaderAndIsr(), lostNothing.test(topic), end);
          if (next.differsFrom(partition.leaderAndIsr())) {
            writes.add(PartitionStateZNodes.update(topic, partition, next, controllerEpoch));
          }
        }
      }
    }
    return writes.flush();
  }

  private void register() {
    while (true) {
      BrokerZNodeState state = requireOwnId(BrokerZNodeState.read(store, self.id()));
      List<ZNodeOp> writes = state.fence(incarnationId);
      writes.add(
          new ZNodeOp.Create(
              ZNodePaths.broker(self.id()), BrokerZNodes.serialize(self, clock.wallMs()), true));
      if (store.write(writes)) {
        epoch = state.epoch() + 1;
        sessionId = store.sessionId();
        break;
      }
    }
    List<Uuid> deleted = ZNodePaths.leftoversOf(self.id(), store.children(ZNodePaths.LEFTOVERS));
    localLogs.onRegistered(Set.copyOf(deleted));
    var writes =
        new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.brokerEpoch(self.id()), epoch));
    deleted.forEach(
        id ->
            writes.add(
                List.of(
                    new ZNodeOp.Delete(ZNodePaths.leftover(self.id(), id), ZNodeOp.ANY_VERSION))));
    writes.flush();
  }

  private BrokerZNodeState requireOwnId(BrokerZNodeState state) {
    if (!state.incarnationId().equals(incarnationId)) {
      String reason =
          "Another broker has taken the id %d. Give each broker its own broker.id and its own data folder"
              .formatted(self.id());
      if (epoch < 0) {
        throw new StartupException(reason + ".");
      }
      onIdTaken.accept(reason + ".");
      throw new MetadataStoreException(reason, null);
    }
    return state;
  }

  @Override
  public boolean accepts(ClusterSnapshot snapshot) {
    BrokerRegistration seen = snapshot.brokers().get(self.id());
    if (seen == null || seen.epoch() != epoch || store.sessionId() != sessionId) {
      if (!isShuttingDown) {
        register();
        LOG.warn("This broker was taken for dead, and has registered again");
        return false;
      }
      requireOwnId(BrokerZNodeState.read(store, self.id()));
      if (store.sessionId() != sessionId) {
        // A new session may be with a server that lags, on which topics would look deleted. Only a
        // write shows that the server is current.
        long next = store.sessionId();
        store.write(
            List.of(new ZNodeOp.Check(ZNodePaths.brokerEpoch(self.id()), ZNodeOp.ANY_VERSION)));
        sessionId = next;
        return false;
      }
    }
    // A leader that stopped serving a topic has forgotten its followers, and needs a new epoch.
    snapshot
        .metadataErrors()
        .forEach(
            (name, metadataError) -> {
              if (!metadataError.topicId().equals(Uuid.ZERO)) {
                deferredResignations.putIfAbsent(name, true);
              }
            });
    List<Topic> repaired =
        deferredResignations.keySet().stream()
            .map(snapshot::topic)
            .filter(Objects::nonNull)
            .toList();
    if (!repaired.isEmpty()
        && !resignPartitions(
            repaired, epoch, topic -> deferredResignations.getOrDefault(topic.name(), false))) {
      throw new MetadataStoreException("A topic that has been mended keeps changing", null);
    }
    deferredResignations.keySet().retainAll(snapshot.metadataErrors().keySet());
    return repaired.isEmpty();
  }

  /**
   * Asks the controller to give its work to others. Its new epoch keeps it from rejoining an ISR.
   */
  public boolean beginControlledShutdown() {
    isShuttingDown = true;
    boolean isAnnounced =
        store.write(
            List.of(
                new ZNodeOp.Update(ZNodePaths.brokerEpoch(self.id()), incarnationId, epoch),
                new ZNodeOp.Update(
                    ZNodePaths.broker(self.id()),
                    BrokerZNodes.serialize(self.shuttingDown(), clock.wallMs()),
                    ZNodeOp.ANY_VERSION)));
    epoch = isAnnounced ? epoch + 1 : epoch;
    return isAnnounced;
  }

  /** Ends one epoch of another broker, if that is still the one that is registered. */
  public static boolean fence(MetadataStore store, int id, int epoch) {
    while (true) {
      BrokerZNodeState state = BrokerZNodeState.read(store, id);
      if (state.epoch() != epoch || !state.isRegistered()) {
        return false;
      }
      if (store.write(state.fence(state.incarnationId()))) {
        return true;
      }
      store.sync();
    }
  }
}
