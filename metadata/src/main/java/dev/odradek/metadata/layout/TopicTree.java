package dev.odradek.metadata.layout;

import static dev.odradek.platform.UserText.quote;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Flaw;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A topic's nodes as they were read, and what they come to. People and old tools write them too, so
 * nothing about them is taken on trust.
 *
 * @param before the topic in the last snapshot, if it was usable then
 * @param formerId its id in the last snapshot, or zero
 */
record TopicTree(String name, Map<String, Node> nodes, @Nullable Topic before, Uuid formerId) {
  /** The data of a deletion's mark once it is final. An old tool's mark has none. */
  static final String DECIDED = "decided";

  private static final TopicSettings DEFAULTS = new TopicSettings(BrokerValues.fixed(Map.of()));

  /** Zero if the node is absent or malformed. */
  static int partitionCount(@Nullable Node node) {
    return leniently(node, json -> json.get("partitions").fields().size(), 0);
  }

  static @Nullable Uuid idIn(@Nullable Node node) {
    return leniently(
            node,
            json -> Optional.of(Uuid.parse(json.get("topic_id").text())),
            Optional.<Uuid>empty())
        .orElse(null);
  }

  static List<Integer> brokersIn(@Nullable Node node) {
    return leniently(
        node,
        json ->
            json.get("partitions").fields().values().stream()
                .flatMap(each -> each.int32s().stream())
                .distinct()
                .toList(),
        List.of());
  }

  private static <T> T leniently(@Nullable Node node, Function<Json, T> reading, T otherwise) {
    try {
      return node == null ? otherwise : reading.apply(Json.parse(node.data()));
    } catch (IllegalArgumentException e) {
      return otherwise;
    }
  }

  ClusterSnapshot.@Nullable Deletion deletion() {
    Node mark = nodes.get(NodePaths.deletion(name));
    return mark == null
        ? null
        : mark.data().equals(DECIDED)
            ? ClusterSnapshot.Deletion.DECIDED
            : ClusterSnapshot.Deletion.REQUESTED;
  }

  /** Gives the topic to one of the two, or to neither if it is gone. */
  void sort(Consumer<Topic> usable, Consumer<Flaw> flawed) {
    Node node = nodes.get(NodePaths.topic(name));
    // Only the controller removes an id. Until it has, a missing node may be somebody's slip.
    if (deletion() == ClusterSnapshot.Deletion.DECIDED
        || (node == null && !nodes.containsKey(NodePaths.topicId(formerId)))) {
      return;
    }
    try {
      require(node != null, NodePaths.topic(name), "it has been removed");
      require(TopicName.isLegal(name), NodePaths.topic(name), "no topic can have this name");
      List<Placement> partitions = parse(NodePaths.topic(name), this::placements);
      Uuid id = idIn(node);
      if (id == null
          || !nodes.containsKey(NodePaths.topicId(id))
          || !nodes.containsKey(NodePaths.partitions(name))) {
        flawed.accept(new Flaw("it has no id yet", formerId, true));
        return;
      }
      Map<String, String> settings =
          nodes.containsKey(NodePaths.topicSettings(name))
              ? parse(NodePaths.topicSettings(name), TopicTree::settings)
              : Map.of();
      usable.accept(
          new Topic(
              name,
              id,
              partitions.stream().map(each -> withState(each, id)).toList(),
              settings,
              requireNonNull(node).version()));
    } catch (MalformedNodeException e) {
      flawed.accept(new Flaw(requireNonNull(e.getMessage()), formerId, false));
    }
  }

  private static Map<String, String> settings(Node node) {
    Map<String, String> settings = TopicSettings.usableAmong(SettingsNodes.parse(node));
    DEFAULTS.overriddenBy(settings);
    return settings;
  }

  /** The stored settings that the topic does without. */
  List<String> ignoredSettings(Topic topic) {
    return SettingsNodes.parseLeniently(nodes.get(NodePaths.topicSettings(name))).keySet().stream()
        .filter(key -> !topic.settings().containsKey(key))
        .sorted()
        .toList();
  }

  private List<Placement> placements(Node node) {
    Json json = Json.parse(node.data());
    Json replicas = json.get("partitions");
    List<Placement> placements = new ArrayList<>();
    for (int index = 0, count = Math.max(1, replicas.fields().size()); index < count; index++) {
      var each =
          new Placement(
              index,
              brokers(replicas, index),
              brokers(json.get("adding_replicas"), index),
              brokers(json.get("removing_replicas"), index),
              Leadership.UNSTARTED,
              Write.ANY_VERSION);
      require(
          !each.origin().isEmpty()
              && !each.target().isEmpty()
              && each.replicas().stream().filter(id -> id >= 0).distinct().count()
                  == each.replicas().size(),
          NodePaths.topic(name),
          "partition " + index + " has no list of distinct brokers");
      placements.add(each);
    }
    return placements;
  }

  private static List<Integer> brokers(Json byPartition, int index) {
    return byPartition.isPresent() ? byPartition.get(String.valueOf(index)).int32s() : List.of();
  }

  private Placement withState(Placement assigned, Uuid id) {
    String path = NodePaths.leadership(name, assigned.index());
    Node state = nodes.get(path);
    Placement earlier =
        before == null || !before.id().equals(id) ? null : before.partition(assigned.index());
    if (state == null) {
      require(
          (earlier == null || !earlier.leadership().isStarted())
              && !nodes.containsKey(NodePaths.partition(name, assigned.index())),
          path,
          "it has been removed");
      return assigned;
    }
    Leadership leadership =
        earlier != null && earlier.version() == state.version()
            ? earlier.leadership()
            : parse(path, LeadershipNodes::parse);
    // Or a list of replicas that was edited by hand could make every holder delete its records.
    require(
        leadership.isStarted()
            && assigned.replicas().containsAll(leadership.isr())
            && assigned.replicas().containsAll(leadership.elr())
            && (!leadership.hasLeader() || leadership.isr().contains(leadership.leader())),
        path,
        "its leader, epoch or in-sync replicas do not fit the partition's replicas");
    return new Placement(
        assigned.index(),
        assigned.replicas(),
        assigned.adding(),
        assigned.removing(),
        leadership,
        state.version());
  }

  private <T> T parse(String path, Function<Node, T> parser) {
    try {
      return parser.apply(requireNonNull(nodes.get(path)));
    } catch (IllegalArgumentException | InvalidSettingException e) {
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
