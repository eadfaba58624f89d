package dev.odradek.metadata.controller;

import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.platform.Clock;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands for election, and while it holds the office gives partitions leaders and finishes
 * deletions. Every write checks its epoch, so none of a deposed controller's can land.
 */
public final class Controller implements ClusterListener {
  private record Office(int epoch, Write.Check stillHeld) {}

  private final int brokerId;
  private final MetadataStore store;
  private final Supplier<TopicSettings> defaults;
  private final Clock clock;
  private @Nullable Office office;

  /** The last snapshot whose every consequence has been written. */
  private ClusterSnapshot settled = ClusterSnapshot.empty("");

  public Controller(
      int brokerId, MetadataStore store, Supplier<TopicSettings> defaults, Clock clock) {
    this.brokerId = brokerId;
    this.store = store;
    this.defaults = defaults;
    this.clock = clock;
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    if (snapshot.controllerId() != brokerId) {
      office = snapshot.controllerId() == ClusterSnapshot.NO_CONTROLLER ? standForElection() : null;
      settled = ClusterSnapshot.empty("");
    } else if (office != null) {
      govern(office, snapshot);
    }
  }

  private @Nullable Office standForElection() {
    Node last = requireNonNull(store.read(NodePaths.CONTROLLER_EPOCH));
    int epoch = Integer.parseInt(last.data()) + 1;
    boolean won =
        store.write(
            List.of(
                new Write.Create(
                    NodePaths.CONTROLLER,
                    BrokerNodes.printController(brokerId, clock.wallMs()),
                    true),
                new Write.Update(
                    NodePaths.CONTROLLER_EPOCH, String.valueOf(epoch), last.version())));
    return won
        ? new Office(epoch, new Write.Check(NodePaths.CONTROLLER_EPOCH, last.version() + 1))
        : null;
  }

  private void govern(Office held, ClusterSnapshot snapshot) {
    var writes = new WriteBatcher(store, held.stillHeld());
    Set<Integer> live = snapshot.brokers().keySet();
    boolean sameBrokers = live.equals(settled.brokers().keySet());
    for (Topic topic :
        sameBrokers ? snapshot.topicsChangedSince(settled) : snapshot.topics().values()) {
      int minIsr =
          defaults.get().overriddenBy(topic.settings()).int32(TopicSetting.MIN_INSYNC_REPLICAS);
      for (Placement partition : topic.partitions()) {
        Leadership next = Succession.among(live, partition, minIsr);
        if (next.differsFrom(partition.leadership())) {
          writes.add(TopicNodes.change(topic, partition, next, held.epoch()));
        }
      }
    }
    for (String name : snapshot.deleting()) {
      Topic topic = TopicNodes.read(store, name);
      if (topic != null) {
        TopicNodes.remove(topic).forEach(writes::add);
      }
    }
    // A write fails only if a node has changed, and that brings another snapshot.
    if (writes.flush()) {
      settled = snapshot;
    }
  }
}
