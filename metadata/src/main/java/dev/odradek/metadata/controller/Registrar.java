package dev.odradek.metadata.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerNodes;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.Standing;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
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
public final class Registrar implements Cluster.Gate {
  private static final Logger LOG = LoggerFactory.getLogger(Registrar.class);

  /** What a broker found in its data folder. */
  public interface Replicas {
    /** The broker epoch that last used the folder, if it stopped cleanly. */
    OptionalLong cleanStopEpoch();

    LogEnd endOf(TopicPartition partition, Uuid topicId);

    /** It has been away. Of these topics, what it has and is no longer meant to can be deleted. */
    void noteReturn(Set<Uuid> releasedTopics);
  }

  private final MetadataStore store;
  private final Registration self;
  private final Replicas replicas;
  private final Clock clock;
  private final Consumer<String> onSupplanted;
  private final String process = Uuid.random().toString();

  /**
   * Topics that could not be read when it had to step down from them, and whether it lost nothing.
   */
  private final Map<String, Boolean> owed = new TreeMap<>();

  private volatile int epoch = -1;
  private long sessionId;
  private boolean hasNewFolder;
  private boolean isStopping;

  /** The last argument is given the reason, if the broker ever has to stop for good. */
  public Registrar(
      MetadataStore store,
      Registration self,
      Replicas replicas,
      Clock clock,
      Consumer<String> onSupplanted) {
    this.store = store;
    this.self = self;
    this.replicas = replicas;
    this.clock = clock;
    this.onSupplanted = onSupplanted;
  }

  /** A registration with this broker's own data folder is a leftover; any other is a rival's. */
  public static Standing requireFreeId(MetadataStore store, int id, Uuid directoryId) {
    Standing standing = Standing.read(store, id);
    Registration holder = standing.registration();
    if (isHeldByOther(standing, directoryId)) {
      throw new StartupException(
          "Another broker of this cluster has the id %d%s. Nothing was changed. Give this one another broker.id, or stop that one. If it has just died, try again when its session has expired."
              .formatted(id, holder == null ? "" : ", at " + holder.endpoints().get(0).address()));
    }
    return standing;
  }

  private static boolean isHeldByOther(Standing standing, Uuid directoryId) {
    Registration holder = standing.registration();
    return standing.isRegistered() && (holder == null || !holder.directoryId().equals(directoryId));
  }

  /**
   * Gives the session of a broker that had this id and another folder the time to expire. It
   * replaces the store's listener, so it has to come before anything else watches the store.
   */
  public static void awaitFreeId(
      MetadataStore store, int id, Uuid directoryId, Clock clock, long timeoutMs)
      throws InterruptedIOException {
    if (!isHeldByOther(Standing.read(store, id), directoryId)) {
      return;
    }
    LOG.info("Broker {} is registered with another data folder. Waiting for that to expire", id);
    var changes = new Semaphore(0);
    store.watch(path -> changes.release());
    long deadlineMs = clock.monotonicMs() + timeoutMs;
    try {
      while (isHeldByOther(Standing.read(store, id), directoryId)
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
  public OptionalLong epochToVouchFor() {
    return epoch < 0 || owed.containsValue(false) ? OptionalLong.empty() : OptionalLong.of(epoch);
  }

  /** Ends the broker's earlier life, and registers it. */
  public void join(String clusterId, boolean isAnyFolderNew) {
    hasNewFolder = isAnyFolderNew;
    Standing earlier;
    do {
      earlier = requireFreeId(store, self.id(), self.directoryId());
    } while (!store.write(earlier.fence(process)));
    if (isAnyFolderNew && earlier.epoch() >= 0) {
      LOG.warn(
          "Broker {} has run before, but has a new data folder. What it lacks is copied from other replicas, and a partition that has none starts again empty. If that is a mistake, stop it and check log.dirs.",
          self.id());
    }
    boolean wasClean = replicas.cleanStopEpoch().equals(OptionalLong.of(earlier.epoch()));
    ClusterSnapshot snapshot;
    do {
      requireOwnId(Standing.read(store, self.id()));
      snapshot = new SnapshotReader(store).readAll(ClusterSnapshot.empty(clusterId));
    } while (!stepDown(snapshot.topics().values(), earlier.epoch() + 1, topic -> wasClean));
    snapshot.flaws().keySet().forEach(name -> owed.put(name, wasClean));
    register();
  }

  private boolean stepDown(Collection<Topic> topics, int ownEpoch, Predicate<Topic> lostNothing) {
    int controllerEpoch = LeadershipNodes.controllerEpoch(store);
    var writes =
        new WriteBatcher(store, new Write.Check(NodePaths.brokerEpoch(self.id()), ownEpoch));
    for (Topic topic : topics) {
      for (Placement partition : topic.partitions()) {
        if (partition.replicas().contains(self.id())) {
          LogEnd end =
              replicas.endOf(new TopicPartition(topic.name(), partition.index()), topic.id());
          end = hasNewFolder && end.equals(LogEnd.MISSING) ? LogEnd.WIPED : end;
          Leadership next =
              Succession.afterRestart(
                  self.id(), partition.leadership(), lostNothing.test(topic), end);
          if (next.differsFrom(partition.leadership())) {
            writes.add(LeadershipNodes.change(topic, partition, next, controllerEpoch));
          }
        }
      }
    }
    return writes.flush();
  }

  private void register() {
    while (true) {
      Standing standing = requireOwnId(Standing.read(store, self.id()));
      List<Write> writes = standing.fence(process);
      writes.add(
          new Write.Create(
              NodePaths.broker(self.id()), BrokerNodes.print(self, clock.wallMs()), true));
      if (store.write(writes)) {
        epoch = standing.epoch() + 1;
        sessionId = store.sessionId();
        break;
      }
    }
    List<Uuid> deleted = NodePaths.leftoversOf(self.id(), store.children(NodePaths.LEFTOVERS));
    replicas.noteReturn(Set.copyOf(deleted));
    var writes = new WriteBatcher(store, new Write.Check(NodePaths.brokerEpoch(self.id()), epoch));
    deleted.forEach(
        id ->
            writes.add(
                List.of(new Write.Delete(NodePaths.leftover(self.id(), id), Write.ANY_VERSION))));
    writes.flush();
  }

  private Standing requireOwnId(Standing standing) {
    if (!standing.holder().equals(process)) {
      String reason =
          "Another broker has taken the id %d. Give each broker its own broker.id and its own data folder"
              .formatted(self.id());
      if (epoch < 0) {
        throw new StartupException(reason + ".");
      }
      onSupplanted.accept(reason + ".");
      throw new StoreException(reason, null);
    }
    return standing;
  }

  @Override
  public boolean admits(ClusterSnapshot snapshot) {
    Registration seen = snapshot.brokers().get(self.id());
    if (seen == null || seen.epoch() != epoch || store.sessionId() != sessionId) {
      if (!isStopping) {
        register();
        LOG.warn("This broker was taken for dead, and has registered again");
        return false;
      }
      requireOwnId(Standing.read(store, self.id()));
      if (store.sessionId() != sessionId) {
        // A new session may be with a server that lags, on which topics would look deleted. Only a
        // write shows that the server is current.
        long next = store.sessionId();
        store.write(List.of(new Write.Check(NodePaths.brokerEpoch(self.id()), Write.ANY_VERSION)));
        sessionId = next;
        return false;
      }
    }
    // A leader that stopped serving a topic has forgotten its followers, and needs a new epoch.
    snapshot
        .flaws()
        .forEach(
            (name, flaw) -> {
              if (!flaw.topicId().equals(Uuid.ZERO)) {
                owed.putIfAbsent(name, true);
              }
            });
    List<Topic> mended =
        owed.keySet().stream().map(snapshot::topic).filter(Objects::nonNull).toList();
    if (!mended.isEmpty()
        && !stepDown(mended, epoch, topic -> owed.getOrDefault(topic.name(), false))) {
      throw new StoreException("A topic that has been mended keeps changing", null);
    }
    owed.keySet().retainAll(snapshot.flaws().keySet());
    return mended.isEmpty();
  }

  /**
   * Asks the controller to give its work to others. Its new epoch keeps it from rejoining an ISR.
   */
  public boolean announceStop() {
    isStopping = true;
    boolean isAnnounced =
        store.write(
            List.of(
                new Write.Update(NodePaths.brokerEpoch(self.id()), process, epoch),
                new Write.Update(
                    NodePaths.broker(self.id()),
                    BrokerNodes.print(self.stopping(), clock.wallMs()),
                    Write.ANY_VERSION)));
    epoch = isAnnounced ? epoch + 1 : epoch;
    return isAnnounced;
  }

  /** Ends one epoch of another broker, if that is still the one that is registered. */
  public static boolean fence(MetadataStore store, int id, int epoch) {
    while (true) {
      Standing standing = Standing.read(store, id);
      if (standing.epoch() != epoch || !standing.isRegistered()) {
        return false;
      }
      if (store.write(standing.fence(standing.holder()))) {
        return true;
      }
      store.sync();
    }
  }
}
