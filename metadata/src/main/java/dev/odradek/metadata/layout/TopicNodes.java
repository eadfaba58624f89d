package dev.odradek.metadata.layout;

import static dev.odradek.metadata.store.Write.ANY_VERSION;

import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.Write;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The writes that create, change and remove a topic's nodes. */
public final class TopicNodes {
  private TopicNodes() {}

  private static String print(Topic topic) {
    return Json.print(
        Map.of(
            "version", 3,
            "topic_id", topic.id().toString(),
            "partitions", byPartition(topic, Placement::replicas),
            "adding_replicas", byPartition(topic, Placement::adding),
            "removing_replicas", byPartition(topic, Placement::removing)));
  }

  private static Map<String, Object> byPartition(
      Topic topic, Function<Placement, List<Integer>> brokers) {
    Map<String, Object> all = new LinkedHashMap<>();
    for (Placement partition : topic.partitions()) {
      if (!brokers.apply(partition).isEmpty()) {
        all.put(String.valueOf(partition.index()), brokers.apply(partition));
      }
    }
    return all;
  }

  /** An old tool writes the settings first, and leaves them behind if it gets no further. */
  public static List<Write> create(MetadataStore store, Topic topic) {
    String settings = NodePaths.topicSettings(topic.name());
    return List.of(
        Write.replacing(settings, store.read(settings), SettingsNodes.print(topic.settings())),
        new Write.Create(NodePaths.topicId(topic.id()), topic.name()),
        new Write.Create(NodePaths.topic(topic.name()), print(topic)),
        new Write.Create(NodePaths.partitions(topic.name()), ""));
  }

  /** Stores a topic's partitions and their replicas, provided that its node is as it was read. */
  public static List<Write> assign(Topic topic) {
    return List.of(
        new Write.Check(NodePaths.topicId(topic.id()), ANY_VERSION),
        new Write.Update(NodePaths.topic(topic.name()), print(topic), topic.version()));
  }

  /**
   * Gives its id to a topic that an old tool has made or rewritten. One that has been started gets
   * back the id that it had; any other must not inherit the records of an earlier namesake.
   */
  public static List<Write> identify(MetadataStore store, String name) {
    String path = NodePaths.topic(name);
    Map<String, Node> nodes =
        store.read(List.of(path, NodePaths.partitions(name), NodePaths.leadership(name, 0)));
    Node node = nodes.get(path);
    if (node == null || TopicTree.partitionCount(node) == 0) {
      return List.of();
    }
    List<Uuid> former = idsNaming(store, name);
    Uuid stated = TopicTree.idIn(node);
    boolean isStarted = nodes.containsKey(NodePaths.leadership(name, 0));
    Uuid id =
        stated != null ? stated : isStarted && former.size() == 1 ? former.get(0) : Uuid.random();
    Map<String, Object> fields = new LinkedHashMap<>();
    Json.parse(node.data()).fields().forEach((field, json) -> fields.put(field, json.value()));
    fields.put("topic_id", id.toString());
    List<Write> writes =
        new ArrayList<>(List.of(new Write.Update(path, Json.print(fields), node.version())));
    former.stream()
        .filter(each -> !each.equals(id))
        .forEach(each -> writes.add(delete(NodePaths.topicId(each))));
    if (!former.contains(id)) {
      writes.add(new Write.Create(NodePaths.topicId(id), name));
    }
    if (!nodes.containsKey(NodePaths.partitions(name))) {
      writes.add(new Write.Create(NodePaths.partitions(name), ""));
    }
    return writes;
  }

  private static List<Uuid> idsNaming(MetadataStore store, String name) {
    List<Uuid> ids = NodePaths.idsAmong(store.children(NodePaths.TOPIC_IDS));
    Map<String, Node> nodes =
        ReadBatcher.readEach(store, ids.stream().map(NodePaths::topicId).toList());
    return ids.stream()
        .filter(
            id -> nodes.getOrDefault(NodePaths.topicId(id), new Node("", 0)).data().equals(name))
        .toList();
  }

  public static List<Write> markForDeletion(MetadataStore store, Topic topic) {
    Node mark = store.read(NodePaths.deletion(topic.name()));
    return List.of(
        // A malformed topic may have no id.
        new Write.Check(
            topic.id().equals(Uuid.ZERO)
                ? NodePaths.topic(topic.name())
                : NodePaths.topicId(topic.id()),
            ANY_VERSION),
        mark == null || mark.data().equals(TopicTree.DECIDED)
            ? new Write.Create(NodePaths.deletion(topic.name()), TopicTree.DECIDED)
            : decideDeletion(topic.name()));
  }

  public static Write decideDeletion(String name) {
    return new Write.Update(NodePaths.deletion(name), TopicTree.DECIDED, ANY_VERSION);
  }

  public static Write refuseDeletion(String name) {
    return new Write.Delete(NodePaths.deletion(name), 0);
  }

  /**
   * Groups of writes that remove a marked topic, however malformed. The mark goes last, so the work
   * can be resumed. Brokers that are away are left word to delete its records.
   */
  public static List<List<Write>> remove(MetadataStore store, String name, Set<Integer> present) {
    List<String> partitionPaths =
        store.children(NodePaths.partitions(name)).stream()
            .map(index -> NodePaths.partitions(name) + "/" + index)
            .flatMap(path -> Stream.of(path + "/state", path))
            .toList();
    List<List<Write>> groups = new ArrayList<>();
    ReadBatcher.readEach(store, partitionPaths)
        .keySet()
        .forEach(path -> groups.add(List.of(delete(path))));

    Node node = store.read(NodePaths.topic(name));
    Uuid stated = TopicTree.idIn(node);
    List<Uuid> ids = stated == null ? idsNaming(store, name) : List.of(stated);
    List<String> paths =
        new ArrayList<>(
            List.of(
                NodePaths.partitions(name),
                NodePaths.topic(name),
                NodePaths.topicSettings(name),
                NodePaths.deletion(name)));
    ids.forEach(id -> paths.add(NodePaths.topicId(id)));
    List<Write> last = new ArrayList<>();
    ReadBatcher.readEach(store, paths).keySet().forEach(path -> last.add(delete(path)));
    for (int broker : TopicTree.brokersIn(node)) {
      if (!present.contains(broker)) {
        ids.forEach(id -> last.add(leaveWord(store, broker, id)));
      }
    }
    groups.add(last);
    return groups;
  }

  /** One node at a time, the deepest first. */
  public static List<List<Write>> removeAllBelow(MetadataStore store, String path) {
    List<List<Write>> groups = new ArrayList<>();
    for (String child : store.children(path)) {
      groups.addAll(removeAllBelow(store, path + "/" + child));
      groups.add(List.of(delete(path + "/" + child)));
    }
    return groups;
  }

  /** Lets a broker that is away delete the replicas of a topic that are no longer its own. */
  public static Write leaveWord(MetadataStore store, int broker, Uuid topicId) {
    String path = NodePaths.leftover(broker, topicId);
    return Write.replacing(path, store.read(path), "");
  }

  private static Write delete(String path) {
    return new Write.Delete(path, ANY_VERSION);
  }
}
