package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The JSON of a partition's state znode, which holds its leader and ISR, and the writes that change
 * it.
 */
public final class PartitionStateZNodes {
  private PartitionStateZNodes() {}

  static LeaderAndIsr parse(ZNode znode) {
    JsonValue json = JsonValue.parse(znode.data());
    Map<Integer, LogEnd> lastKnown = new TreeMap<>();
    for (JsonValue each : json.get("last_known").elements()) {
      lastKnown.put(
          each.get("broker").int32(),
          new LogEnd(each.get("epoch").int32(), each.get("offset").int64()));
    }
    return new LeaderAndIsr(
        json.get("leader").int32(),
        json.get("leader_epoch").int32(),
        json.get("isr").int32s(),
        json.get("elr").int32s(),
        lastKnown.isEmpty() ? Map.of() : Collections.unmodifiableMap(lastKnown));
  }

  private static String serialize(LeaderAndIsr leaderAndIsr, int controllerEpoch) {
    Map<String, Object> znode = new LinkedHashMap<>();
    znode.put("version", 1);
    znode.put("controller_epoch", controllerEpoch);
    znode.put("leader", leaderAndIsr.leader());
    znode.put("leader_epoch", leaderAndIsr.leaderEpoch());
    znode.put("isr", leaderAndIsr.isr());
    if (!leaderAndIsr.elr().isEmpty()) {
      znode.put("elr", leaderAndIsr.elr());
    }
    if (!leaderAndIsr.lastKnownElr().isEmpty()) {
      List<Object> ends = new ArrayList<>();
      leaderAndIsr
          .lastKnownElr()
          .forEach(
              (broker, end) ->
                  ends.add(
                      Map.of(
                          "broker", broker, "epoch", end.leaderEpoch(), "offset", end.offset())));
      znode.put("last_known", ends);
    }
    return JsonValue.serialize(znode);
  }

  /**
   * Returns the controller epoch, which is the version of its znode. Only old tools read the copy
   * in a partition's state.
   */
  public static int controllerEpoch(MetadataStore store) {
    ZNode znode = store.read(ZNodePaths.CONTROLLER_EPOCH);
    return znode == null ? 0 : znode.version();
  }

  /**
   * Returns the operations that store {@code next}. They fail if the partition's state has changed
   * or the topic has been deleted since it was read.
   */
  public static List<ZNodeOp> update(
      Topic topic, PartitionRegistration partition, LeaderAndIsr next, int controllerEpoch) {
    String path = ZNodePaths.partitionState(topic.name(), partition.index());
    String data = serialize(next, controllerEpoch);
    var sameTopic = new ZNodeOp.Check(ZNodePaths.topicId(topic.id()), ZNodeOp.ANY_VERSION);
    return partition.leaderAndIsr().isInitialized()
        ? List.of(sameTopic, new ZNodeOp.Update(path, data, partition.stateVersion()))
        : List.of(
            sameTopic,
            new ZNodeOp.Create(ZNodePaths.partition(topic.name(), partition.index()), ""),
            new ZNodeOp.Create(path, data));
  }
}
