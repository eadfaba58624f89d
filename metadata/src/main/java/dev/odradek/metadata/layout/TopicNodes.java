package dev.odradek.metadata.layout;

import static dev.odradek.metadata.store.Write.ANY_VERSION;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a topic from its nodes, and gives the writes that create, change and remove them. */
public final class TopicNodes {
  private TopicNodes() {}

  /** The topic, or null if it has no node. */
  public static @Nullable Topic read(MetadataStore store, String name) {
    String path = NodePaths.topic(name);
    for (Node first = store.read(path); first != null; first = store.read(path)) {
      Json json = Json.parse(first.data());
      Map<String, Json> replicas = json.get("partitions").fields();
      List<String> paths = new ArrayList<>(List.of(path, NodePaths.topicSettings(name)));
      for (int index = 0; index < replicas.size(); index++) {
        paths.add(NodePaths.leadership(name, index));
      }
      // Only a second read knows which partitions to ask for, and it must be of the same topic.
      Map<String, Node> nodes = store.read(paths);
      Node again = nodes.get(path);
      if (again != null && again.data().equals(first.data())) {
        Uuid id = Uuid.parse(json.get("topic_id").text());
        return new Topic(
            name,
            id,
            placements(name, replicas, nodes),
            SettingsNodes.parse(nodes.get(NodePaths.topicSettings(name))));
      }
    }
    return null;
  }

  private static List<Placement> placements(
      String name, Map<String, Json> replicas, Map<String, Node> nodes) {
    List<Placement> placements = new ArrayList<>();
    for (int index = 0; index < replicas.size(); index++) {
      List<Integer> brokers = requireNonNull(replicas.get(String.valueOf(index))).int32s();
      Node state = nodes.get(NodePaths.leadership(name, index));
      placements.add(
          state == null
              ? new Placement(index, brokers, Leadership.UNSTARTED, ANY_VERSION)
              : new Placement(
                  index, brokers, leadership(Json.parse(state.data())), state.version()));
    }
    return List.copyOf(placements);
  }

  private static Leadership leadership(Json json) {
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
        Map.copyOf(lastKnown));
  }

  private static String print(Topic topic) {
    Map<String, Object> replicas = new LinkedHashMap<>();
    topic.partitions().forEach(each -> replicas.put(String.valueOf(each.index()), each.replicas()));
    return Json.print(
        Map.of(
            "version",
            3,
            "topic_id",
            topic.id().toString(),
            "partitions",
            replicas,
            "adding_replicas",
            Map.of(),
            "removing_replicas",
            Map.of()));
  }

  public static List<Write> create(Topic topic) {
    return List.of(
        new Write.Create(
            NodePaths.topicSettings(topic.name()), SettingsNodes.print(topic.settings())),
        new Write.Create(NodePaths.topicId(topic.id()), topic.name()),
        new Write.Create(NodePaths.topic(topic.name()), print(topic)),
        new Write.Create(NodePaths.partitions(topic.name()), ""));
  }

  /** Stores a topic's new partitions, provided that its node still has {@code version}. */
  public static List<Write> grow(Topic grown, int version) {
    return List.of(
        new Write.Check(NodePaths.topicId(grown.id()), ANY_VERSION),
        new Write.Update(NodePaths.topic(grown.name()), print(grown), version));
  }

  /** Gives a partition its next leadership, provided that nobody has changed it meanwhile. */
  public static List<Write> change(
      Topic topic, Placement partition, Leadership next, int controllerEpoch) {
    Map<String, Object> node = new LinkedHashMap<>();
    node.put("version", 1);
    node.put("controller_epoch", controllerEpoch);
    node.put("leader", next.leader());
    node.put("leader_epoch", next.epoch());
    node.put("isr", next.isr());
    if (!next.elr().isEmpty()) {
      node.put("elr", next.elr());
    }
    if (!next.lastKnown().isEmpty()) {
      List<Object> ends = new ArrayList<>();
      next.lastKnown()
          .forEach(
              (broker, end) ->
                  ends.add(Map.of("broker", broker, "epoch", end.epoch(), "offset", end.offset())));
      node.put("last_known", ends);
    }
    String path = NodePaths.leadership(topic.name(), partition.index());
    var sameTopic = new Write.Check(NodePaths.topicId(topic.id()), ANY_VERSION);
    return partition.leadership().isStarted()
        ? List.of(sameTopic, new Write.Update(path, Json.print(node), partition.version()))
        : List.of(
            sameTopic,
            new Write.Create(NodePaths.partition(topic.name(), partition.index()), ""),
            new Write.Create(path, Json.print(node)));
  }

  public static List<Write> markForDeletion(Topic topic) {
    return List.of(
        new Write.Check(NodePaths.topicId(topic.id()), ANY_VERSION),
        new Write.Create(NodePaths.deletion(topic.name()), ""));
  }

  /**
   * Groups of writes that remove a marked topic. The mark goes last, so the work can be resumed.
   */
  public static List<List<Write>> remove(Topic topic) {
    String name = topic.name();
    List<List<Write>> groups = new ArrayList<>();
    for (Placement partition : topic.partitions()) {
      if (partition.leadership().isStarted()) {
        groups.add(
            deleting(
                NodePaths.leadership(name, partition.index()),
                NodePaths.partition(name, partition.index())));
      }
    }
    groups.add(
        deleting(
            NodePaths.partitions(name),
            NodePaths.topic(name),
            NodePaths.topicId(topic.id()),
            NodePaths.topicSettings(name),
            NodePaths.deletion(name)));
    return groups;
  }

  private static List<Write> deleting(String... paths) {
    return Stream.of(paths).<Write>map(path -> new Write.Delete(path, ANY_VERSION)).toList();
  }
}
