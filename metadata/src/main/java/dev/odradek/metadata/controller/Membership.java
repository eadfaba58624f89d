package dev.odradek.metadata.controller;

import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.BrokerNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Takes a starting broker into the cluster. */
public record Membership(MetadataStore store, String clusterId, Clock clock) {
  /** What a broker found in its data folder. */
  public interface Replicas {
    /** The broker epoch that last used the folder, if it stopped cleanly. */
    OptionalLong cleanStopEpoch();

    LogEnd endOf(TopicPartition partition, Uuid topicId);
  }

  /** Ends the broker's earlier life and registers it. Returns its new epoch. */
  public int join(Registration broker, Replicas replicas) {
    String epochPath = NodePaths.brokerEpoch(broker.id());
    Node earlier = store.read(epochPath);
    boolean wasClean =
        earlier != null && replicas.cleanStopEpoch().equals(OptionalLong.of(earlier.version()));
    List<Write> fence = new ArrayList<>(List.of(Write.replacing(epochPath, earlier, "")));
    Node leftover = store.read(NodePaths.broker(broker.id()));
    if (leftover != null) {
      if (!BrokerNodes.registration(broker.id(), leftover)
          .directoryId()
          .equals(broker.directoryId())) {
        throw duplicate(broker);
      }
      fence.add(new Write.Delete(NodePaths.broker(broker.id()), Write.ANY_VERSION));
    }
    if (!store.write(fence)) {
      throw duplicate(broker);
    }
    var ownEpoch = new Write.Check(epochPath, earlier == null ? 0 : earlier.version() + 1);
    while (!stepDown(broker.id(), ownEpoch, wasClean, replicas)) {
      if (!store.write(List.of(ownEpoch))) {
        throw duplicate(broker);
      }
    }
    var register =
        new Write.Create(
            NodePaths.broker(broker.id()), BrokerNodes.print(broker, clock.wallMs()), true);
    if (!store.write(List.of(new Write.Update(epochPath, "", ownEpoch.version()), register))) {
      throw duplicate(broker);
    }
    return ownEpoch.version() + 1;
  }

  private boolean stepDown(
      int brokerId, Write.Check ownEpoch, boolean wasClean, Replicas replicas) {
    int controllerEpoch =
        Integer.parseInt(requireNonNull(store.read(NodePaths.CONTROLLER_EPOCH)).data());
    var writes = new WriteBatcher(store, ownEpoch);
    for (Topic topic : new SnapshotReader(store).readAll(clusterId).topics().values()) {
      for (Placement partition : topic.partitions()) {
        Leadership now = partition.leadership();
        Leadership next =
            wasClean
                ? Succession.afterCleanStop(brokerId, now)
                : Succession.afterCrash(
                    brokerId,
                    now,
                    replicas.endOf(
                        new TopicPartition(topic.name(), partition.index()), topic.id()));
        if (next.differsFrom(now)) {
          writes.add(TopicNodes.change(topic, partition, next, controllerEpoch));
        }
      }
    }
    return writes.flush();
  }

  private static StartupException duplicate(Registration broker) {
    return new StartupException(
        "Another broker of this cluster has the id %d. Stop it, or give this one another node.id."
            .formatted(broker.id()));
  }
}
