package dev.odradek.metadata.layout;

import static dev.odradek.metadata.store.ZNodeOp.ANY_VERSION;

import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds the operations that create, change and remove a topic's znodes. */
public final class TopicZNodes {
  private TopicZNodes() {}

  private static String serialize(Topic topic) {
    return JsonValue.serialize(
        Map.of(
            "version", 3,
            "topic_id", topic.id().toString(),
            "partitions", byPartition(topic, PartitionRegistration::replicas),
            "adding_replicas", byPartition(topic, PartitionRegistration::addingReplicas),
            "removing_replicas", byPartition(topic, PartitionRegistration::removingReplicas)));
  }

  private static Map<String, Object> byPartition(
      Topic topic, Function<PartitionRegistration, List<Integer>> brokers) {
    Map<String, Object> all = new LinkedHashMap<>();
    for (PartitionRegistration partition : topic.partitions()) {
      if (!brokers.apply(partition).isEmpty()) {
        all.put(String.valueOf(partition.index()), brokers.apply(partition));
      }
    }
    return all;
  }

  /**
   * Returns the operations that create a topic. They replace an existing config znode, which an old
   * tool leaves behind if it fails halfway.
   */
  public static List<ZNodeOp> create(MetadataStore store, Topic topic) {
    String config = ZNodePaths.topicConfig(topic.name());
    return List.of(
        ZNodeOp.replacing(config, store.read(config), ConfigZNodes.serialize(topic.configs())),
        new ZNodeOp.Create(ZNodePaths.topicId(topic.id()), topic.name()),
        new ZNodeOp.Create(ZNodePaths.topic(topic.name()), serialize(topic)),
        new ZNodeOp.Create(ZNodePaths.partitions(topic.name()), ""));
  }

  /**
   * Returns the operations that store a topic's replica assignment, provided that its znode is
   * unchanged since it was read.
   */
  public static List<ZNodeOp> updateAssignment(Topic topic) {
    return List.of(
        new ZNodeOp.Check(ZNodePaths.topicId(topic.id()), ANY_VERSION),
        new ZNodeOp.Update(ZNodePaths.topic(topic.name()), serialize(topic), topic.version()));
  }

  /**
   * Returns the operations that give an id to a topic that an old tool has created or rewritten. A
   * topic that has had a leader gets its old id back. Any other gets a new one, so that it does not
   * inherit the records of an earlier topic with the same name.
   */
  public static List<ZNodeOp> assignTopicId(MetadataStore store, String name) {
    String path = ZNodePaths.topic(name);
    Map<String, ZNode> znodes =
        store.read(List.of(path, ZNodePaths.partitions(name), ZNodePaths.partitionState(name, 0)));
    ZNode znode = znodes.get(path);
    if (znode == null || TopicZNodeParser.partitionCount(znode) == 0) {
      return List.of();
    }
    List<Uuid> formerIds = topicIdsOf(store, name);
    Uuid storedId = TopicZNodeParser.idIn(znode);
    boolean isInitialized = znodes.containsKey(ZNodePaths.partitionState(name, 0));
    Uuid id =
        storedId != null
            ? storedId
            : isInitialized && formerIds.size() == 1 ? formerIds.get(0) : Uuid.random();
    Map<String, Object> fields = new LinkedHashMap<>();
    JsonValue.parse(znode.data())
        .fields()
        .forEach((field, json) -> fields.put(field, json.value()));
    fields.put("topic_id", id.toString());
    List<ZNodeOp> writes =
        new ArrayList<>(
            List.of(new ZNodeOp.Update(path, JsonValue.serialize(fields), znode.version())));
    formerIds.stream()
        .filter(each -> !each.equals(id))
        .forEach(each -> writes.add(delete(ZNodePaths.topicId(each))));
    if (!formerIds.contains(id)) {
      writes.add(new ZNodeOp.Create(ZNodePaths.topicId(id), name));
    }
    if (!znodes.containsKey(ZNodePaths.partitions(name))) {
      writes.add(new ZNodeOp.Create(ZNodePaths.partitions(name), ""));
    }
    return writes;
  }

  private static List<Uuid> topicIdsOf(MetadataStore store, String name) {
    List<Uuid> ids = ZNodePaths.parseTopicIds(store.children(ZNodePaths.TOPIC_IDS));
    Map<String, ZNode> znodes =
        ReadBatcher.readEach(store, ids.stream().map(ZNodePaths::topicId).toList());
    return ids.stream()
        .filter(
            id -> znodes.getOrDefault(ZNodePaths.topicId(id), new ZNode("", 0)).data().equals(name))
        .toList();
  }

  public static List<ZNodeOp> markForDeletion(MetadataStore store, Topic topic) {
    ZNode mark = store.read(ZNodePaths.deletion(topic.name()));
    return List.of(
        // A malformed topic may have no id.
        new ZNodeOp.Check(
            topic.id().equals(Uuid.ZERO)
                ? ZNodePaths.topic(topic.name())
                : ZNodePaths.topicId(topic.id()),
            ANY_VERSION),
        mark == null || mark.data().equals(TopicZNodeParser.DECIDED)
            ? new ZNodeOp.Create(ZNodePaths.deletion(topic.name()), TopicZNodeParser.DECIDED)
            : confirmDeletion(topic.name()));
  }

  public static ZNodeOp confirmDeletion(String name) {
    return new ZNodeOp.Update(ZNodePaths.deletion(name), TopicZNodeParser.DECIDED, ANY_VERSION);
  }

  public static ZNodeOp rejectDeletion(String name) {
    return new ZNodeOp.Delete(ZNodePaths.deletion(name), 0);
  }

  /**
   * Returns groups of operations that remove a topic that is marked for deletion, however malformed
   * it is. The mark goes last, so the work can be resumed. Each broker that is down gets a leftover
   * znode, which lets it delete its logs later.
   */
  public static List<List<ZNodeOp>> remove(
      MetadataStore store, String name, Set<Integer> activeBrokers) {
    List<String> partitionPaths =
        store.children(ZNodePaths.partitions(name)).stream()
            .map(index -> ZNodePaths.partitions(name) + "/" + index)
            .flatMap(path -> Stream.of(path + "/state", path))
            .toList();
    List<List<ZNodeOp>> groups = new ArrayList<>();
    ReadBatcher.readEach(store, partitionPaths)
        .keySet()
        .forEach(path -> groups.add(List.of(delete(path))));

    ZNode znode = store.read(ZNodePaths.topic(name));
    Uuid storedId = TopicZNodeParser.idIn(znode);
    List<Uuid> ids = storedId == null ? topicIdsOf(store, name) : List.of(storedId);
    List<String> paths =
        new ArrayList<>(
            List.of(
                ZNodePaths.partitions(name),
                ZNodePaths.topic(name),
                ZNodePaths.topicConfig(name),
                ZNodePaths.deletion(name)));
    ids.forEach(id -> paths.add(ZNodePaths.topicId(id)));
    List<ZNodeOp> last = new ArrayList<>();
    ReadBatcher.readEach(store, paths).keySet().forEach(path -> last.add(delete(path)));
    for (int broker : TopicZNodeParser.brokersIn(znode)) {
      if (!activeBrokers.contains(broker)) {
        ids.forEach(id -> last.add(markLeftover(store, broker, id)));
      }
    }
    groups.add(last);
    return groups;
  }

  /**
   * Returns operations that delete every descendant of the path, one in each group and the deepest
   * first.
   */
  public static List<List<ZNodeOp>> removeAllBelow(MetadataStore store, String path) {
    List<List<ZNodeOp>> groups = new ArrayList<>();
    for (String child : store.children(path)) {
      groups.addAll(removeAllBelow(store, path + "/" + child));
      groups.add(List.of(delete(path + "/" + child)));
    }
    return groups;
  }

  /**
   * Returns the operation that lets a broker that is down delete, on its return, the logs of a
   * topic that are no longer assigned to it.
   */
  public static ZNodeOp markLeftover(MetadataStore store, int broker, Uuid topicId) {
    String path = ZNodePaths.leftover(broker, topicId);
    return ZNodeOp.replacing(path, store.read(path), "");
  }

  private static ZNodeOp delete(String path) {
    return new ZNodeOp.Delete(path, ANY_VERSION);
  }
}
