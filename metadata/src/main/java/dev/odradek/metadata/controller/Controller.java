package dev.odradek.metadata.controller;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.layout.PartitionStateZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Competes to become the controller, and while it is the controller runs a {@link ControllerRound}
 * for each snapshot.
 *
 * <p>The controller is the broker that holds the ephemeral znode {@code /controller}. The write
 * that creates that znode also raises the controller epoch, which is the version of {@code
 * /controller_epoch}. Every write of a controller checks that version, so none from a deposed
 * controller can be applied.
 */
public final class Controller implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
  private static final int NOT_ACTIVE = -1;

  private final int brokerId;
  private final MetadataStore store;
  private final ControllerConfig config;
  private final Clock clock;
  private int epoch = NOT_ACTIVE;

  /** The last snapshot for which every resulting change has been written. */
  private ClusterSnapshot processed = ClusterSnapshot.empty("");

  private @Nullable TopicConfig processedDefaults;

  public Controller(int brokerId, MetadataStore store, ControllerConfig config, Clock clock) {
    this.brokerId = brokerId;
    this.store = store;
    this.config = config;
    this.clock = clock;
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    if (snapshot.controllerId() == brokerId && epoch != NOT_ACTIVE) {
      runRound(snapshot);
      return;
    }
    epoch = NOT_ACTIVE;
    processed = ClusterSnapshot.empty("");
    BrokerRegistration self = snapshot.brokers().get(brokerId);
    boolean isVacant = snapshot.controllerId() == ClusterSnapshot.NO_CONTROLLER;
    // This broker may also have won an election whose response was lost.
    if (self != null && (isVacant || snapshot.controllerId() == brokerId)) {
      tryToBecomeController(self);
    }
  }

  private void tryToBecomeController(BrokerRegistration self) {
    Map<String, ZNode> znodes =
        store.read(List.of(ZNodePaths.CONTROLLER, ZNodePaths.CONTROLLER_EPOCH));
    ZNode controllerZNode = znodes.get(ZNodePaths.CONTROLLER);
    int holder = BrokerZNodes.controllerId(controllerZNode);
    if (holder != ClusterSnapshot.NO_CONTROLLER && holder != brokerId) {
      return;
    }
    ZNode epochZNode = znodes.get(ZNodePaths.CONTROLLER_EPOCH);
    int next = epochZNode == null ? 0 : epochZNode.version() + 1;
    List<ZNodeOp> writes = new ArrayList<>();
    writes.add(new ZNodeOp.Check(ZNodePaths.brokerEpoch(brokerId), self.epoch()));
    writes.add(ZNodeOp.replacing(ZNodePaths.CONTROLLER_EPOCH, epochZNode, String.valueOf(next)));
    if (controllerZNode != null) {
      writes.add(new ZNodeOp.Delete(ZNodePaths.CONTROLLER, ZNodeOp.ANY_VERSION));
    }
    writes.add(
        new ZNodeOp.Create(
            ZNodePaths.CONTROLLER,
            BrokerZNodes.serializeController(brokerId, clock.wallMs()),
            true));
    if (store.write(writes)) {
      epoch = next;
      LOG.debug("Broker {} is the controller, in epoch {}", brokerId, epoch);
    }
  }

  private void runRound(ClusterSnapshot snapshot) {
    TopicConfig defaults = config.topicDefaults().get();
    boolean affectsAllTopics =
        !snapshot.brokers().equals(processed.brokers()) || !defaults.equals(processedDefaults);
    var round = new ControllerRound(store, snapshot, config, epoch);
    (affectsAllTopics ? snapshot.topics().values() : snapshot.topicsChangedSince(processed))
        .forEach(round::processTopic);
    // A write fails only if a znode has changed, and that change brings another snapshot and so
    // another check.
    if (round.finish(processed)) {
      processed = snapshot;
      processedDefaults = defaults;
    } else if (PartitionStateZNodes.controllerEpoch(store) != epoch) {
      epoch = NOT_ACTIVE;
      onChange(snapshot);
    }
  }

  /**
   * Moves each partition's leadership to its preferred replica where possible. Returns false if
   * this broker is not the controller or a write failed.
   */
  public boolean electPreferredLeaders(ClusterSnapshot snapshot) {
    if (epoch == NOT_ACTIVE) {
      return false;
    }
    Set<Integer> active = snapshot.activeBrokers();
    var writes = new WriteBatcher(store, new ZNodeOp.Check(ZNodePaths.CONTROLLER_EPOCH, epoch));
    for (Topic topic : snapshot.topics().values()) {
      for (PartitionRegistration partition : topic.partitions()) {
        LeaderAndIsr next = LeaderElection.electPreferred(active, partition);
        if (!partition.isReassigning() && next.differsFrom(partition.leaderAndIsr())) {
          writes.add(PartitionStateZNodes.update(topic, partition, next, epoch));
        }
      }
    }
    return writes.flush();
  }
}
