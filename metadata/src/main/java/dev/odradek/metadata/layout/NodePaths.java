package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.protocol.Uuid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The paths of the tree. */
public final class NodePaths {
  public static final String FORMAT = "/odradek_format";
  public static final String CLUSTER_ID = "/cluster/id";
  public static final String CONTROLLER = "/controller";
  public static final String CONTROLLER_EPOCH = "/controller_epoch";
  public static final String PRODUCER_ID_BLOCK = "/latest_producer_id_block";
  public static final String BROKERS = "/brokers/ids";
  public static final String TOPICS = "/brokers/topics";
  public static final String TOPIC_SETTINGS = "/config/topics";
  public static final String DELETIONS = "/admin/delete_topics";
  static final String BROKER_SETTINGS = "/config/brokers";
  static final String LOGGER_SETTINGS = "/config/broker-loggers";
  private static final String BROKER_EPOCHS = "/brokers/epochs";
  private static final String TOPIC_IDS = "/topic_ids";

  /** The nodes that only hold others, parents first. */
  static final List<String> FOLDERS =
      List.of(
          "/cluster",
          "/brokers",
          BROKERS,
          BROKER_EPOCHS,
          TOPICS,
          TOPIC_IDS,
          "/config",
          TOPIC_SETTINGS,
          BROKER_SETTINGS,
          LOGGER_SETTINGS,
          "/admin",
          DELETIONS);

  private NodePaths() {}

  public static String broker(int id) {
    return BROKERS + "/" + id;
  }

  /** The version of this node is the broker's epoch. */
  public static String brokerEpoch(int id) {
    return BROKER_EPOCHS + "/" + id;
  }

  public static String topic(String name) {
    return TOPICS + "/" + name;
  }

  /**
   * A recreated topic's versions start again at 0, so writes about a topic also check this node.
   */
  public static String topicId(Uuid id) {
    return TOPIC_IDS + "/" + id;
  }

  public static String topicSettings(String name) {
    return TOPIC_SETTINGS + "/" + name;
  }

  static String settings(SettingsOwner.Kind kind) {
    return switch (kind) {
      case TOPIC -> TOPIC_SETTINGS;
      case BROKER -> BROKER_SETTINGS;
      case LOGGERS -> LOGGER_SETTINGS;
    };
  }

  public static String settings(SettingsOwner owner) {
    return settings(owner.kind()) + "/" + owner.name();
  }

  public static String deletion(String name) {
    return DELETIONS + "/" + name;
  }

  public static String partitions(String topic) {
    return topic(topic) + "/partitions";
  }

  public static String partition(String topic, int index) {
    return partitions(topic) + "/" + index;
  }

  public static String leadership(String topic, int index) {
    return partition(topic, index) + "/state";
  }

  /** The topic that a path is about, if any. */
  public static @Nullable String topicOf(String path) {
    for (String folder : List.of(TOPICS, TOPIC_SETTINGS, DELETIONS)) {
      if (path.startsWith(folder + "/")) {
        int start = folder.length() + 1;
        int end = path.indexOf('/', start);
        return path.substring(start, end < 0 ? path.length() : end);
      }
    }
    return null;
  }
}
