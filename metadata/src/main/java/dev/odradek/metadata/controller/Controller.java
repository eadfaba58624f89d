package dev.odradek.metadata.controller;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerNodes;
import dev.odradek.metadata.layout.LeadershipNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.platform.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for election, and while it holds the office carries out the cluster's {@link Agenda}.
 * Every write checks its epoch, so none of a deposed controller's can land.
 */
public final class Controller implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
  private static final int NOT_IN_OFFICE = -1;

  private final int brokerId;
  private final MetadataStore store;
  private final ControllerPolicy policy;
  private final Clock clock;
  private int epoch = NOT_IN_OFFICE;

  /** The last snapshot whose every consequence has been written, and the defaults at that time. */
  private ClusterSnapshot settled = ClusterSnapshot.empty("");

  private @Nullable TopicSettings settledDefaults;

  public Controller(int brokerId, MetadataStore store, ControllerPolicy policy, Clock clock) {
    this.brokerId = brokerId;
    this.store = store;
    this.policy = policy;
    this.clock = clock;
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    if (snapshot.controllerId() == brokerId && epoch != NOT_IN_OFFICE) {
      govern(snapshot);
      return;
    }
    epoch = NOT_IN_OFFICE;
    settled = ClusterSnapshot.empty("");
    Registration self = snapshot.brokers().get(brokerId);
    boolean isVacant = snapshot.controllerId() == ClusterSnapshot.NO_CONTROLLER;
    // It may also have won an election without hearing so.
    if (self != null && (isVacant || snapshot.controllerId() == brokerId)) {
      standForElection(self);
    }
  }

  private void standForElection(Registration self) {
    Map<String, Node> nodes = store.read(List.of(NodePaths.CONTROLLER, NodePaths.CONTROLLER_EPOCH));
    Node office = nodes.get(NodePaths.CONTROLLER);
    int holder = BrokerNodes.controllerId(office);
    if (holder != ClusterSnapshot.NO_CONTROLLER && holder != brokerId) {
      return;
    }
    Node last = nodes.get(NodePaths.CONTROLLER_EPOCH);
    int next = last == null ? 0 : last.version() + 1;
    List<Write> writes = new ArrayList<>();
    writes.add(new Write.Check(NodePaths.brokerEpoch(brokerId), self.epoch()));
    writes.add(Write.replacing(NodePaths.CONTROLLER_EPOCH, last, String.valueOf(next)));
    if (office != null) {
      writes.add(new Write.Delete(NodePaths.CONTROLLER, Write.ANY_VERSION));
    }
    writes.add(
        new Write.Create(
            NodePaths.CONTROLLER, BrokerNodes.printController(brokerId, clock.wallMs()), true));
    if (store.write(writes)) {
      epoch = next;
      LOG.debug("Broker {} is the controller, in epoch {}", brokerId, epoch);
    }
  }

  private void govern(ClusterSnapshot snapshot) {
    TopicSettings defaults = policy.topicDefaults().get();
    boolean isAllDue =
        !snapshot.brokers().equals(settled.brokers()) || !defaults.equals(settledDefaults);
    var agenda = new Agenda(store, snapshot, policy, epoch);
    (isAllDue ? snapshot.topics().values() : snapshot.topicsChangedSince(settled))
        .forEach(agenda::tend);
    // A write fails only if a node has changed, and that brings another snapshot.
    if (agenda.finish(settled)) {
      settled = snapshot;
      settledDefaults = defaults;
    } else if (LeadershipNodes.controllerEpoch(store) != epoch) {
      epoch = NOT_IN_OFFICE;
      onChange(snapshot);
    }
  }

  /** Gives each partition back to its first replica, if this broker is the controller. */
  public boolean restorePreferredLeaders(ClusterSnapshot snapshot) {
    if (epoch == NOT_IN_OFFICE) {
      return false;
    }
    Set<Integer> active = snapshot.activeBrokers();
    var writes = new WriteBatcher(store, new Write.Check(NodePaths.CONTROLLER_EPOCH, epoch));
    for (Topic topic : snapshot.topics().values()) {
      for (Placement partition : topic.partitions()) {
        Leadership next = Succession.preferred(active, partition);
        if (!partition.isMoving() && next.differsFrom(partition.leadership())) {
          writes.add(LeadershipNodes.change(topic, partition, next, epoch));
        }
      }
    }
    return writes.flush();
  }
}
