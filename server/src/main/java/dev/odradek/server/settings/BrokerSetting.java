package dev.odradek.server.settings;

import static dev.odradek.metadata.settings.Domain.FLAG;
import static dev.odradek.metadata.settings.Domain.LIST;
import static dev.odradek.metadata.settings.Domain.TEXT;
import static dev.odradek.metadata.settings.Domain.int16;
import static dev.odradek.metadata.settings.Domain.int32;
import static dev.odradek.metadata.settings.Domain.int64;

import dev.odradek.metadata.settings.Domain;
import dev.odradek.metadata.settings.Setting;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The broker settings that have an effect, besides those that give topics their defaults. A
 * constant's name is the setting's; its arguments are the domain, the default, and what it does.
 * The few with no meaning are Kafka's tuning knobs, which tools expect to be able to turn.
 */
@SuppressWarnings("ImmutableEnumChecker") // Settings are records of immutable parts.
public enum BrokerSetting {
  NODE_ID(int32(0), 1, "This broker's id."),
  BROKER_ID(int32(0).orMinusOne(), -1, "The older name of node.id."),
  CLUSTER_ID(
      new Domain(
          Domain.Type.STRING,
          "up to 100 letters, digits and _-.+/=",
          text -> text.matches("[\\w.+/=-]{1,100}") ? text : null),
      null,
      "The id that a new cluster gets, if not a random one."),
  BROKER_RACK(TEXT, null, "This broker's rack. A partition's replicas go to different racks."),
  LOG_DIRS(LIST, null, "The data folders. A new partition goes to the one that has the fewest."),
  LOG_DIR(LIST, "odradek-data", "The data folder, if log.dirs is not set."),
  LISTENERS(
      LIST,
      "PLAINTEXT://localhost:9092",
      "Where to listen, each as NAME://host:port. No host means every interface, and port 0 any free port."),
  ADVERTISED_LISTENERS(
      LIST,
      null,
      "Where clients are told to connect. By default it is the listener's host or, if it has none, the address that the client came to."),
  PORT(int32(0, 0xffff), 9092, "The port, if listeners is not set."),
  HOST_NAME(TEXT, "localhost", "The host to listen on, if listeners is not set."),
  ADVERTISED_HOST_NAME(
      TEXT, null, "The host that clients are told, if advertised.listeners is not set."),
  ADVERTISED_PORT(
      int32(1, 0xffff),
      null,
      "The port that clients are told, if advertised.listeners is not set."),
  ADVERTISED_LOCALHOST_TO(
      LIST,
      null,
      "Clients from these IP addresses are told localhost by a listener that advertises no host. Kafka has no such setting."),
  INTER_BROKER_LISTENER_NAME(
      TEXT,
      null,
      "The listener through which other brokers are reached. By default, the first in plain text, or else the first."),
  LISTENER_SECURITY_PROTOCOL_MAP(
      LIST,
      "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
      "The protocol of each listener, as NAME:PROTOCOL."),
  PROCESS_ROLES(
      Domain.someOf("broker", "controller"),
      null,
      "What this node is. A controller is a voter of the quorum."),
  CONTROLLER_LISTENER_NAMES(
      LIST,
      null,
      "The first is where a voter listens. A broker that runs alone leaves them closed."),
  CONTROLLER_QUORUM_VOTERS(
      LIST,
      null,
      "The nodes that keep a cluster's metadata in place of a ZooKeeper, each as id@host:port."),
  CONTROLLER_QUORUM_BOOTSTRAP_SERVERS(LIST, null, "The same, each as host:port."),
  CONTROLLER_QUORUM_SHARED(
      FLAG,
      null,
      "Whether others will join a sole voter that is also a broker. By default they will if a replication factor is above 1 at its first start. Kafka has no such setting."),
  CONTROLLER_QUORUM_SECRET(
      Domain.SECRET,
      null,
      "The password with which nodes log in to the voters, in place of a listener's. Of several, with commas, the first is sent and all are accepted. Kafka has no such setting."),
  CONTROLLER_QUORUM_LOGIN_REQUIRED(
      FLAG,
      true,
      "If it is false, the voters also let in whoever has no login, for as long as it takes to give a running cluster one. Kafka has no such setting."),
  SASL_MECHANISM_CONTROLLER_PROTOCOL(
      TEXT,
      null,
      "The mechanism whose JAAS entry has this node's login to the voters. By default, the controller listener's first."),
  METADATA_LOG_DIR(
      LIST, null, "Where a voter keeps the metadata, if not in the first data folder."),
  HTTP_LISTENER(
      TEXT,
      null,
      "Where the console, the API, health and metrics are served, as host:port. With a + after it, the next free port will do. bin/odradek sets localhost:8092+."),
  HTTP_ALLOWED_HOSTS(
      LIST, null, "Further names by which that listener may be asked for, such as a proxy's."),
  HTTP_SECURITY_LISTENER_NAME(
      TEXT, null, "The listener whose TLS and logins it has. By default, the best guarded."),
  METRICS_ENABLE(
      FLAG,
      true,
      "Whether requests are counted, timed and remembered, for the metrics and the console."),
  ZOOKEEPER_CONNECT(
      TEXT,
      null,
      "The cluster's ZooKeeper, as host:port with commas, and perhaps a /chroot. Without it or a quorum, the broker runs alone."),
  ZOOKEEPER_SESSION_TIMEOUT_MS(
      int32(1), 6000, "How long a broker may be silent before it is taken for dead."),
  ZOOKEEPER_CONNECTION_TIMEOUT_MS(
      int32(1),
      18_000,
      "How long a start waits for ZooKeeper. For voters, the default is two minutes."),
  CONTROLLED_SHUTDOWN_ENABLE(
      FLAG, true, "Whether a broker hands its partitions over before it stops."),
  AUTO_LEADER_REBALANCE_ENABLE(
      FLAG, true, "Whether partitions go back to their first replica by themselves."),
  LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS(int64(1), 300, "How often they do."),
  REPLICA_LAG_TIME_MAX_MS(
      int64(1), 10_000, "How long a follower may be behind before it leaves the ISR."),
  REPLICA_FETCH_WAIT_MAX_MS(int32(1), 500, "How long a follower's fetch waits for records."),
  REPLICA_FETCH_MIN_BYTES(int32(1), 1, "How much it waits for."),
  REPLICA_FETCH_MAX_BYTES(
      int32(0),
      1 << 20,
      "The most that it takes of one partition, unless the first batch is larger."),
  REPLICA_FETCH_RESPONSE_MAX_BYTES(
      int32(0), 10 << 20, "The most that it takes in all, unless the first batch is larger."),
  REPLICA_SOCKET_TIMEOUT_MS(
      int32(1), 30_000, "How late its answer may be before the follower connects again."),
  LEADER_REPLICATION_THROTTLED_RATE(
      int64(1),
      Long.MAX_VALUE,
      "Bytes a second that throttled replicas send to those who catch up."),
  FOLLOWER_REPLICATION_THROTTLED_RATE(
      int64(1), Long.MAX_VALUE, "Bytes a second that throttled replicas take while they catch up."),
  LOG_RETENTION_CHECK_INTERVAL_MS(
      int64(1), 300_000, "How often retention looks for segments to delete."),
  LOG_CLEANER_ENABLE(FLAG, true, "Whether anything is compacted."),
  LOG_CLEANER_BACKOFF_MS(
      int64(0), 15_000, "How often compaction looks for work. With 0 it never rests."),
  LOG_CLEANER_THREADS(int32(0, 64), 1, "Partitions that are compacted at once."),
  PRODUCER_ID_EXPIRATION_MS(
      int32(1), 86_400_000, "How long a partition remembers a producer that has stopped writing."),
  PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS(
      int32(1), 600_000, "How often such producers are looked for."),
  NUM_NETWORK_THREADS(
      int32(1, 1024),
      null,
      "Threads that serve connections. By default, one for each core, up to 8."),
  SOCKET_REQUEST_MAX_BYTES(
      int32(1), 100 << 20, "The largest request. A larger one closes its connection."),
  QUEUED_MAX_REQUEST_BYTES(
      int64(-1),
      256 << 20,
      "Memory for all requests above 64 KiB together; others wait their turn. 0 or -1 means no limit."),
  SOCKET_SEND_BUFFER_BYTES(
      int32(1).orMinusOne(), -1, "A connection's send buffer. -1 leaves it to the system."),
  SOCKET_RECEIVE_BUFFER_BYTES(
      int32(1).orMinusOne(), -1, "A connection's receive buffer. -1 leaves it to the system."),
  SOCKET_LISTEN_BACKLOG_SIZE(int32(1), 1024, "Connections that may wait to be accepted."),
  CONNECTIONS_MAX_IDLE_MS(
      int64(1).orMinusOne(), 600_000, "How long a silent connection is kept. -1 means for ever."),
  AUTO_CREATE_TOPICS_ENABLE(FLAG, true, "Whether a topic is made when a client first asks for it."),
  NUM_PARTITIONS(int32(1, 10_000), 1, "Partitions of a topic that is made without a count."),
  DEFAULT_REPLICATION_FACTOR(
      int32(1, Short.MAX_VALUE), 1, "Replicas of a topic that is made without a count."),
  DELETE_TOPIC_ENABLE(FLAG, true, "Whether topics can be deleted."),
  MAX_REQUEST_PARTITION_SIZE_LIMIT(
      int32(1), 2000, "Partitions in one page of DescribeTopicPartitions."),
  FETCH_MAX_BYTES(
      int32(1024), 55 << 20, "The most that one fetch returns, unless its first batch is larger."),
  MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS(
      int32(0), 1000, "Fetch sessions that are kept. Further consumers are served without one."),
  GROUP_INITIAL_REBALANCE_DELAY_MS(int32(0), 0, "How long a new group waits for more members."),
  GROUP_MIN_SESSION_TIMEOUT_MS(
      int32(0), 6000, "The shortest session timeout that a member may ask for."),
  GROUP_MAX_SESSION_TIMEOUT_MS(
      int32(0), 1_800_000, "The longest session timeout that a member may ask for."),
  GROUP_MAX_SIZE(int32(1), Integer.MAX_VALUE, "The most members of one classic group."),
  GROUP_CONSUMER_SESSION_TIMEOUT_MS(
      int32(1), 45_000, "How long a member with group.protocol=consumer may be silent."),
  GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS(
      int32(1), 45_000, "The least that a group may set instead."),
  GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS(int32(1), 60_000, "The most that a group may set instead."),
  GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS(
      int32(1), 5000, "How often such a member reports while its group is settled."),
  GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS(
      int32(1), 5000, "The least that a group may set instead."),
  GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS(
      int32(1), 15_000, "The most that a group may set instead."),
  GROUP_CONSUMER_MAX_SIZE(int32(1), Integer.MAX_VALUE, "The most members of one such group."),
  GROUP_CONSUMER_ASSIGNORS(
      Domain.someOf("uniform", "range", "roundrobin"),
      "uniform,range,roundrobin",
      "The assignors that members may ask for. The first is the default."),
  GROUP_CONSUMER_MIGRATION_POLICY(
      Domain.oneOf("bidirectional", "upgrade", "downgrade", "disabled"),
      "bidirectional",
      "Which ways a group with members may change its protocol."),
  OFFSET_METADATA_MAX_BYTES(int32(0), 4096, "The longest text that a commit may carry."),
  OFFSETS_COMMIT_TIMEOUT_MS(
      int32(1), 5000, "How long a coordinator's write waits to be replicated."),
  OFFSETS_RETENTION_MINUTES(
      int32(1), 10_080, "How long offsets are kept once no member consumes their topic."),
  OFFSETS_RETENTION_CHECK_INTERVAL_MS(
      int64(1), 600_000, "How often such offsets, and groups that have none, are removed."),
  OFFSETS_TOPIC_NUM_PARTITIONS(
      int32(1, 10_000), 50, "Partitions of __consumer_offsets, when it is made."),
  OFFSETS_TOPIC_REPLICATION_FACTOR(
      int16(1),
      null,
      "Replicas of __consumer_offsets, when it is made. By default, it gains one with each broker, up to 3."),
  OFFSETS_TOPIC_SEGMENT_BYTES(
      int32(1 << 20), 8 << 20, "The segment.bytes of __consumer_offsets, when it is made."),
  TRANSACTION_MAX_TIMEOUT_MS(
      int32(1), 900_000, "The longest transaction.timeout.ms that a producer may ask for."),
  TRANSACTIONAL_ID_EXPIRATION_MS(
      int32(1), 604_800_000, "How long a transactional id is kept after its last transaction."),
  TRANSACTION_REMOVE_EXPIRED_TRANSACTION_CLEANUP_INTERVAL_MS(
      int32(1), 3_600_000, "How often such ids are removed."),
  TRANSACTION_STATE_LOG_NUM_PARTITIONS(
      int32(1, 10_000), 50, "Partitions of __transaction_state, when it is made."),
  TRANSACTION_STATE_LOG_REPLICATION_FACTOR(
      int16(1),
      null,
      "Replicas of __transaction_state, when it is made. By default, it gains one with each broker, up to 3."),
  TRANSACTION_STATE_LOG_MIN_ISR(
      int32(1),
      null,
      "The min.insync.replicas of __transaction_state, when it is made. By default, 2 once it has three replicas, unless the broker's is higher."),
  TRANSACTION_STATE_LOG_SEGMENT_BYTES(
      int32(1 << 20), 8 << 20, "The segment.bytes of __transaction_state, when it is made."),

  BACKGROUND_THREADS(int32(1), 10, ""),
  LOG_CLEANER_DEDUPE_BUFFER_SIZE(int64(1), 128 << 20, ""),
  LOG_CLEANER_IO_BUFFER_SIZE(int32(0), 512 << 10, ""),
  NUM_IO_THREADS(int32(1), 8, ""),
  NUM_RECOVERY_THREADS_PER_DATA_DIR(int32(1), 2, ""),
  NUM_REPLICA_FETCHERS(int32(1), 1, "");

  private final Setting setting;

  BrokerSetting(Domain domain, @Nullable Object defaultValue, String meaning) {
    String key = name().toLowerCase(Locale.ROOT).replace('_', '.');
    setting =
        new Setting(key, domain, defaultValue == null ? null : defaultValue.toString(), meaning);
  }

  public String key() {
    return setting.name();
  }

  /** Whether it can be changed while the broker runs. */
  boolean isDynamic() {
    return switch (this) {
      case LOG_CLEANER_BACKOFF_MS,
          LOG_CLEANER_THREADS,
          PRODUCER_ID_EXPIRATION_MS,
          LEADER_REPLICATION_THROTTLED_RATE,
          FOLLOWER_REPLICATION_THROTTLED_RATE ->
          true;
      default -> setting.meaning().isEmpty();
    };
  }

  public Setting setting() {
    return setting;
  }
}
