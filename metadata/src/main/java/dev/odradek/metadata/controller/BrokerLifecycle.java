package dev.odradek.metadata.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerZNodeState;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.layout.FeatureZNodes;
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
 * Registers this broker, keeps it registered, and begins its controlled shutdown. It does the work
 * of Kafka's {@code BrokerLifecycleManager} and the controller's side of it, as conditional writes.
 *
 * <p><b>Broker epochs.</b> Each broker id has a persistent znode whose version is the broker epoch,
 * and whose data is the incarnation id of the process that holds the broker id. The registration is
 * a separate, ephemeral znode. To fence a broker is to raise its epoch and delete its registration
 * in one write. Writes that rely on a broker's state, such as adding it to an ISR, check that
 * epoch, so they fail if the broker has restarted or been fenced meanwhile.
 *
 * <p><b>Starting.</b> The steps of {@link #join} must come in this order:
 *
 * <ol>
 *   <li>The broker fences its previous incarnation, so that no late write for that one can be
 *       applied.
 *   <li>It resigns every leadership. Unless it shut down cleanly it also leaves every ISR and ELR,
 *       because it may have lost records from the page cache. See {@link
 *       LeaderElection#afterRestart}.
 *   <li>It registers. Only from then on can it be elected or join an ISR.
 * </ol>
 *
 * <p><b>Running.</b> A process that finds itself fenced has lost no records, and registers again.
 * But if another process has held its id since, the ISRs describe that one's logs, and this broker
 * has to stop.
 */
public final class BrokerLifecycle implements Cluster.SnapshotValidator {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerLifecycle.class);

  /** What the broker found in its log directories. */
  public interface LocalLogs {
    /** Returns the broker epoch that last used the log directories, if it shut down cleanly. */
    OptionalLong cleanShutdownEpoch();

    LogEnd logEndOf(TopicPartition partition, Uuid topicId);

    /**
     * Called after each registration, because the broker may have missed changes before it. Of the
     * given topics, the broker may delete the logs that are no longer assigned to it.
     */
    void onRegistered(Set<Uuid> leftoverTopicIds);
  }

  private final MetadataStore store;
  private final LocalLogs localLogs;
  private final Clock clock;
  private final Consumer<String> onIdTaken;
  private final String incarnationId = Uuid.random().toString();

  /**
   * Topics whose metadata was unusable when this broker had to resign their partitions. The value
   * is true if the broker has lost no records.
   */
  private final Map<String, Boolean> deferredResignations = new TreeMap<>();

  private volatile BrokerRegistration self;
  private volatile int epoch = -1;
  private long sessionId;
  private boolean hasNewLogDir;
  private boolean isShuttingDown;

  /**
   * Creates the lifecycle. {@code onIdTaken} is given the reason if another process takes the
   * broker id, and has to stop the broker.
   */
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

  /**
   * Throws {@link StartupException} if another broker is registered with the id. A registration
   * with this broker's own directory id is from its previous incarnation, and does not count.
   */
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
   * Waits for the session of a broker with the same id and another log directory to expire. It
   * replaces the store's listener, so call it before anything else watches the store.
   */
  public static void awaitFreeId(
      MetadataStore store, int id, Uuid directoryId, Clock clock, long timeoutMs)
      throws InterruptedIOException {
    if (!isHeldByOther(BrokerZNodeState.read(store, id), directoryId)) {
      return;
    }
    LOG.info("Broker {} is registered with another log directory. Waiting for that to expire", id);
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

  /**
   * Returns the epoch for the clean shutdown file. It is empty while the broker has yet to leave
   * some ISR after a crash, so that the next start does that.
   */
  public OptionalLong epochForCleanShutdown() {
    return epoch < 0 || deferredResignations.containsValue(false)
        ? OptionalLong.empty()
        : OptionalLong.of(epoch);
  }

  /** Fences the broker's previous incarnation, resigns its partitions, and registers it. */
  public void join(String clusterId, boolean isAnyLogDirNew) {
    FeatureZNodes.requireSupported(store);
    hasNewLogDir = isAnyLogDirNew;
    BrokerZNodeState previous;
    do {
      previous = requireFreeId(store, self.id(), self.directoryId());
    } while (!store.write(previous.fence(incarnationId)));
    if (isAnyLogDirNew && previous.epoch() >= 0) {
      LOG.warn(
          "Broker {} has run before, but has a new log directory. What it lacks is copied from other replicas, and a partition that has none starts again empty. If that is a mistake, stop it and check log.dirs.",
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
      writes.addAll(FeatureZNodes.register(store, self.id(), incarnationId));
      if (store.write(writes)) {
        epoch = state.epoch() + 1;
        sessionId = store.sessionId();
        break;
      }
    }
    // The last two brokers of an upgrade may have registered at once, and each missed the other.
    FeatureZNodes.raise(store);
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
          "Another broker has taken the id %d. Give each broker its own broker.id and its own log directory"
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
        // A new session may be with a ZooKeeper server that lags, on which topics would look
        // deleted. Only a write shows that the server is current.
        long next = store.sessionId();
        store.write(
            List.of(new ZNodeOp.Check(ZNodePaths.brokerEpoch(self.id()), ZNodeOp.ANY_VERSION)));
        sessionId = next;
        return false;
      }
    }
    // A leader that stopped serving a topic has lost its followers' state, so it needs a new leader
    // epoch once the topic is repaired.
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
   * Changes what the dynamic config decides in the registration. The epoch stays, because the
   * broker has lost nothing.
   */
  public void advertise(
      List<Endpoint> endpoints, Map<String, String> securityProtocols, boolean isCordoned) {
    var next =
        new BrokerRegistration(
            self.id(),
            endpoints,
            securityProtocols,
            self.rack(),
            self.directoryId(),
            self.epoch(),
            false,
            isCordoned);
    if (!next.equals(self) && !isShuttingDown) {
      // The write fails if the broker has been fenced. It then registers again, with these
      // endpoints.
      store.write(
          List.of(
              new ZNodeOp.Check(ZNodePaths.brokerEpoch(next.id()), epoch),
              new ZNodeOp.Update(
                  ZNodePaths.broker(next.id()),
                  BrokerZNodes.serialize(next, clock.wallMs()),
                  ZNodeOp.ANY_VERSION)));
      self = next;
    }
  }

  /**
   * Marks the broker as shutting down, so that the controller moves its leaderships. The new broker
   * epoch keeps it from rejoining an ISR. Returns false if the broker had been fenced.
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

  /**
   * Fences another broker if it is still registered in the given epoch, and returns true if it did.
   */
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
