package dev.odradek.metadata.layout;

import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.protocol.Uuid;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths of the cluster's znodes, relative to the chroot. */
public final class ZNodePaths {
  public static final String FORMAT = "/odradek_format";
  static final String IMPORT = "/odradek_import";
  public static final String CLUSTER_ID = "/cluster/id";
  public static final String CONTROLLER = "/controller";
  public static final String CONTROLLER_EPOCH = "/controller_epoch";
  public static final String PRODUCER_ID_BLOCK = "/latest_producer_id_block";
  public static final String BROKERS = "/brokers/ids";
  public static final String TOPICS = "/brokers/topics";
  public static final String TOPIC_CONFIGS = "/config/topics";
  public static final String DELETIONS = "/admin/delete_topics";
  static final String BROKER_CONFIGS = "/config/brokers";
  static final String LOGGER_CONFIGS = "/config/broker-loggers";
  public static final String GROUP_CONFIGS = "/config/groups";
  static final String CLIENT_METRICS_CONFIGS = "/config/client-metrics";
  static final String BROKER_EPOCHS = "/brokers/epochs";
  static final String UNREGISTERED_BROKERS = "/brokers/unregistered";
  static final String FEATURES = "/cluster/features";
  static final String BROKER_FEATURES = "/brokers/features";
  static final String VOTERS = "/cluster/voters";
  static final String TOPIC_IDS = "/topic_ids";
  public static final String LEFTOVERS = "/brokers/leftovers";

  public static final String RECEIPTS = "/receipts";

  /** The znodes that a new cluster starts with, parents first. Old tools write to the last two. */
  static final List<String> INITIAL_PATHS =
      List.of(
          CONTROLLER_EPOCH,
          "/cluster",
          "/brokers",
          BROKERS,
          BROKER_EPOCHS,
          TOPICS,
          TOPIC_IDS,
          "/config",
          TOPIC_CONFIGS,
          BROKER_CONFIGS,
          LOGGER_CONFIGS,
          "/admin",
          DELETIONS,
          LEFTOVERS,
          "/config/changes",
          "/consumers");

  private static final Pattern BROKEN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

  private ZNodePaths() {}

  public static String broker(int id) {
    return BROKERS + "/" + id;
  }

  /** Returns the path of the znode whose version is the broker's epoch. */
  public static String brokerEpoch(int id) {
    return BROKER_EPOCHS + "/" + id;
  }

  static String brokerFeatures(int id) {
    return BROKER_FEATURES + "/" + id;
  }

  /** Returns the path of the znode that names the incarnation of a broker that was unregistered. */
  public static String unregisteredBroker(int id) {
    return UNREGISTERED_BROKERS + "/" + id;
  }

  /** Returns the path of the znode that holds the node id of the voter with this index. */
  public static String voter(int index) {
    return VOTERS + "/" + index;
  }

  public static String topic(String name) {
    return TOPICS + "/" + name;
  }

  /**
   * Returns the path of the znode that exists as long as the topic does. Writes about a topic check
   * it, because the znode versions of a recreated topic start again at 0.
   */
  public static String topicId(Uuid id) {
    return TOPIC_IDS + "/" + id;
  }

  public static String topicConfig(String name) {
    return TOPIC_CONFIGS + "/" + name;
  }

  public static String config(ConfigResource.Type type) {
    return switch (type) {
      case TOPIC -> TOPIC_CONFIGS;
      case GROUP -> GROUP_CONFIGS;
      case BROKER -> BROKER_CONFIGS;
      case LOGGERS -> LOGGER_CONFIGS;
      case CLIENT_METRICS -> CLIENT_METRICS_CONFIGS;
    };
  }

  public static String config(ConfigResource resource) {
    // The name of a group or a subscription can be any text, even "..", so it is escaped.
    return config(resource.type())
        + "/"
        + (resource.type().isNamedFreely()
            ? URLEncoder.encode(resource.name(), UTF_8).replace(".", "%2E")
            : resource.name());
  }

  /**
   * Returns the resources that the given znode names stand for. Names with invalid escapes are left
   * out.
   */
  static Stream<ConfigResource> parseConfigResources(ConfigResource.Type type, List<String> names) {
    return names.stream()
        .filter(name -> !BROKEN_ESCAPE.matcher(name).find())
        .map(name -> new ConfigResource(type, URLDecoder.decode(name, UTF_8)));
  }

  static boolean isNonTopicConfig(String path) {
    return Stream.of(BROKER_CONFIGS, LOGGER_CONFIGS, GROUP_CONFIGS, CLIENT_METRICS_CONFIGS)
        .anyMatch(path::startsWith);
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

  public static String partitionState(String topic, int index) {
    return partition(topic, index) + "/state";
  }

  /**
   * Returns the path of the znode that tells a returning broker that its replicas of a topic were
   * deleted or reassigned while it was down.
   */
  public static String leftover(int broker, Uuid topicId) {
    return LEFTOVERS + "/" + broker + ":" + topicId;
  }

  public static List<Uuid> leftoversOf(int broker, List<String> names) {
    String prefix = broker + ":";
    return parseTopicIds(
        names.stream()
            .filter(name -> name.startsWith(prefix))
            .map(name -> name.substring(prefix.length()))
            .toList());
  }

  static List<Uuid> parseTopicIds(List<String> names) {
    return names.stream()
        .filter(name -> name.matches("[\\w-]{21}[AQgw]"))
        .map(Uuid::parse)
        .toList();
  }

  /** Returns true if a change at the path can change a snapshot. */
  public static boolean affectsSnapshot(String path) {
    return topicOf(path) != null
        || path.startsWith(CONTROLLER)
        || isNonTopicConfig(path)
        || SecuritySnapshotReader.isSecurityPath(path)
        || Stream.of(BROKERS, BROKER_EPOCHS, CLUSTER_ID, FEATURES).anyMatch(path::startsWith);
  }

  /**
   * Returns true if the path is in one of the cluster's subtrees. With no chroot, other
   * applications may have theirs beside them.
   */
  public static boolean belongsToCluster(String path) {
    return isInAny(path, INITIAL_PATHS)
        || isInAny(
            path,
            List.of(
                FORMAT,
                IMPORT,
                CONTROLLER,
                PRODUCER_ID_BLOCK,
                RECEIPTS,
                AclZNodes.LITERAL,
                AclZNodes.EXTENDED,
                ClientEntityZNodes.BOOTSTRAP_USERS));
  }

  public static boolean holdsSecrets(String path) {
    return isInAny(
        path,
        List.of(ClientEntityZNodes.USERS, ClientEntityZNodes.BOOTSTRAP_USERS, BROKER_CONFIGS));
  }

  private static boolean isInAny(String path, List<String> trees) {
    return trees.stream().anyMatch(tree -> path.equals(tree) || path.startsWith(tree + "/"));
  }

  /** Returns the name of the topic that a path belongs to, or null. */
  static @Nullable String topicOf(String path) {
    for (String parent : List.of(TOPICS, TOPIC_CONFIGS, DELETIONS)) {
      if (path.startsWith(parent + "/")) {
        int start = parent.length() + 1;
        int end = path.indexOf('/', start);
        return path.substring(start, end < 0 ? path.length() : end);
      }
    }
    return null;
  }
}
