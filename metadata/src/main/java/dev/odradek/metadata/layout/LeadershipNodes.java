package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The JSON of a partition's state, and the writes that change it. */
public final class LeadershipNodes {
  private LeadershipNodes() {}

  static Leadership parse(Node node) {
    Json json = Json.parse(node.data());
    Map<Integer, LogEnd> lastKnown = new TreeMap<>();
    for (Json each : json.get("last_known").elements()) {
      lastKnown.put(
          each.get("broker").int32(),
          new LogEnd(each.get("epoch").int32(), each.get("offset").int64()));
    }
    return new Leadership(
        json.get("leader").int32(),
        json.get("leader_epoch").int32(),
        json.get("isr").int32s(),
        json.get("elr").int32s(),
        lastKnown.isEmpty() ? Map.of() : Collections.unmodifiableMap(lastKnown));
  }

  private static String print(Leadership leadership, int controllerEpoch) {
    Map<String, Object> node = new LinkedHashMap<>();
    node.put("version", 1);
    node.put("controller_epoch", controllerEpoch);
    node.put("leader", leadership.leader());
    node.put("leader_epoch", leadership.epoch());
    node.put("isr", leadership.isr());
    if (!leadership.elr().isEmpty()) {
      node.put("elr", leadership.elr());
    }
    if (!leadership.lastKnown().isEmpty()) {
      List<Object> ends = new ArrayList<>();
      leadership
          .lastKnown()
          .forEach(
              (broker, end) ->
                  ends.add(Map.of("broker", broker, "epoch", end.epoch(), "offset", end.offset())));
      node.put("last_known", ends);
    }
    return Json.print(node);
  }

  /**
   * Only old tools read a state's controller epoch. It counts the elections, as this version does.
   */
  public static int controllerEpoch(MetadataStore store) {
    Node node = store.read(NodePaths.CONTROLLER_EPOCH);
    return node == null ? 0 : node.version();
  }

  /** Gives a partition its next leadership, provided that nobody has changed it meanwhile. */
  public static List<Write> change(
      Topic topic, Placement partition, Leadership next, int controllerEpoch) {
    String path = NodePaths.leadership(topic.name(), partition.index());
    String data = print(next, controllerEpoch);
    var sameTopic = new Write.Check(NodePaths.topicId(topic.id()), Write.ANY_VERSION);
    return partition.leadership().isStarted()
        ? List.of(sameTopic, new Write.Update(path, data, partition.version()))
        : List.of(
            sameTopic,
            new Write.Create(NodePaths.partition(topic.name(), partition.index()), ""),
            new Write.Create(path, data));
  }
}
