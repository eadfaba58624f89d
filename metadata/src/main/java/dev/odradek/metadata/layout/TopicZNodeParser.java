package dev.odradek.metadata.layout;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicMetadataError;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a topic's znodes into a {@link Topic} or a {@link TopicMetadataError}. People and old tools
 * write these znodes too, so everything is validated.
 *
 * @param before the topic in the previous snapshot, if it was usable then
 * @param formerId its id in the previous snapshot, or zero
 */
record TopicZNodeParser(
    String name, Map<String, ZNode> znodes, @Nullable Topic before, Uuid formerId) {
  /**
   * The data of a deletion znode once the deletion is final. One that an old tool created has no
   * data.
   */
  static final String DECIDED = "decided";

  private static final TopicConfig DEFAULTS = new TopicConfig(BrokerConfigLayers.atStart(Map.of()));

  /** Returns the number of partitions in a topic's znode, or zero if it is absent or malformed. */
  static int partitionCount(@Nullable ZNode znode) {
    return leniently(znode, json -> json.get("partitions").fields().size(), 0);
  }

  static @Nullable Uuid idIn(@Nullable ZNode znode) {
    return leniently(
            znode,
            json -> Optional.of(Uuid.parse(json.get("topic_id").text())),
            Optional.<Uuid>empty())
        .orElse(null);
  }

  static List<Integer> brokersIn(@Nullable ZNode znode) {
    return leniently(
        znode,
        json ->
            json.get("partitions").fields().values().stream()
                .flatMap(each -> each.int32s().stream())
                .distinct()
                .toList(),
        List.of());
  }

  private static <T> T leniently(
      @Nullable ZNode znode, Function<JsonValue, T> reading, T otherwise) {
    try {
      return znode == null ? otherwise : reading.apply(JsonValue.parse(znode.data()));
    } catch (IllegalArgumentException e) {
      return otherwise;
    }
  }

  ClusterSnapshot.@Nullable Deletion deletion() {
    ZNode mark = znodes.get(ZNodePaths.deletion(name));
    return mark == null
        ? null
        : mark.data().equals(DECIDED)
            ? ClusterSnapshot.Deletion.DECIDED
            : ClusterSnapshot.Deletion.REQUESTED;
  }

  /** Calls {@code onTopic} or {@code onError}, or neither if the topic has been deleted. */
  void parseTopic(Consumer<Topic> onTopic, Consumer<TopicMetadataError> onError) {
    ZNode znode = znodes.get(ZNodePaths.topic(name));
    // Only the controller removes a topic id's znode. While that exists, a missing topic znode may
    // be someone's mistake and is not a deletion.
    if (deletion() == ClusterSnapshot.Deletion.DECIDED
        || (znode == null && !znodes.containsKey(ZNodePaths.topicId(formerId)))) {
      return;
    }
    try {
      require(znode != null, ZNodePaths.topic(name), "it has been removed");
      require(TopicName.isLegal(name), ZNodePaths.topic(name), "no topic can have this name");
      List<PartitionRegistration> partitions = parse(ZNodePaths.topic(name), this::parseAssignment);
      Uuid id = idIn(znode);
      if (id == null
          || !znodes.containsKey(ZNodePaths.topicId(id))
          || !znodes.containsKey(ZNodePaths.partitions(name))) {
        onError.accept(new TopicMetadataError("it has no id yet", formerId, true));
        return;
      }
      Map<String, String> config =
          znodes.containsKey(ZNodePaths.topicConfig(name))
              ? parse(ZNodePaths.topicConfig(name), TopicZNodeParser::parseConfig)
              : Map.of();
      onTopic.accept(
          new Topic(
              name,
              id,
              partitions.stream().map(each -> withState(each, id)).toList(),
              config,
              requireNonNull(znode).version()));
    } catch (MalformedNodeException e) {
      onError.accept(new TopicMetadataError(requireNonNull(e.getMessage()), formerId, false));
    }
  }

  private static Map<String, String> parseConfig(ZNode znode) {
    Map<String, String> config = TopicConfig.usableAmong(ConfigZNodes.parse(znode));
    DEFAULTS.overriddenBy(config);
    return config;
  }

  /** Returns the stored config keys that the topic ignores because they are unknown or invalid. */
  List<String> ignoredConfigs(Topic topic) {
    return ConfigZNodes.parseLeniently(znodes.get(ZNodePaths.topicConfig(name))).keySet().stream()
        .filter(key -> !topic.configs().containsKey(key))
        .sorted()
        .toList();
  }

  private List<PartitionRegistration> parseAssignment(ZNode znode) {
    JsonValue json = JsonValue.parse(znode.data());
    JsonValue replicas = json.get("partitions");
    List<PartitionRegistration> partitions = new ArrayList<>();
    for (int index = 0, count = Math.max(1, replicas.fields().size()); index < count; index++) {
      var each =
          new PartitionRegistration(
              index,
              brokers(replicas, index),
              brokers(json.get("adding_replicas"), index),
              brokers(json.get("removing_replicas"), index),
              LeaderAndIsr.UNINITIALIZED,
              ZNodeOp.ANY_VERSION);
      require(
          !each.originalReplicas().isEmpty()
              && !each.targetReplicas().isEmpty()
              && each.replicas().stream().filter(id -> id >= 0).distinct().count()
                  == each.replicas().size(),
          ZNodePaths.topic(name),
          "partition " + index + " has no list of distinct brokers");
      partitions.add(each);
    }
    return partitions;
  }

  private static List<Integer> brokers(JsonValue byPartition, int index) {
    return byPartition.isPresent() ? byPartition.get(String.valueOf(index)).int32s() : List.of();
  }

  private PartitionRegistration withState(PartitionRegistration assigned, Uuid id) {
    String path = ZNodePaths.partitionState(name, assigned.index());
    ZNode state = znodes.get(path);
    PartitionRegistration earlier =
        before == null || !before.id().equals(id) ? null : before.partition(assigned.index());
    if (state == null) {
      require(
          (earlier == null || !earlier.leaderAndIsr().isInitialized())
              && !znodes.containsKey(ZNodePaths.partition(name, assigned.index())),
          path,
          "it has been removed");
      return assigned;
    }
    LeaderAndIsr leaderAndIsr =
        earlier != null && earlier.stateVersion() == state.version()
            ? earlier.leaderAndIsr()
            : parse(path, PartitionStateZNodes::parse);
    // Without this check, an assignment that was edited by hand could make every in-sync replica
    // delete its log.
    require(
        leaderAndIsr.isInitialized()
            && assigned.replicas().containsAll(leaderAndIsr.isr())
            && assigned.replicas().containsAll(leaderAndIsr.elr())
            && (!leaderAndIsr.hasLeader() || leaderAndIsr.isr().contains(leaderAndIsr.leader())),
        path,
        "its leader, epoch or in-sync replicas do not fit the partition's replicas");
    return new PartitionRegistration(
        assigned.index(),
        assigned.replicas(),
        assigned.addingReplicas(),
        assigned.removingReplicas(),
        leaderAndIsr,
        state.version());
  }

  private <T> T parse(String path, Function<ZNode, T> parser) {
    try {
      return parser.apply(requireNonNull(znodes.get(path)));
    } catch (IllegalArgumentException | ConfigException e) {
      throw new MalformedNodeException(path, quote(e.getMessage()));
    }
  }

  private static void require(boolean holds, String path, String reason) {
    if (!holds) {
      throw new MalformedNodeException(path, reason);
    }
  }

  private static final class MalformedNodeException extends RuntimeException {
    MalformedNodeException(String path, String reason) {
      super("the node " + quote(path) + " is malformed: " + reason, null, false, false);
    }
  }
}
