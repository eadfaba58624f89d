package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.CONNECTIONS_MAX_IDLE_MS;
import static dev.odradek.server.config.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.DELETE_TOPIC_ENABLE;
import static dev.odradek.server.config.BrokerConfigKeys.FOLLOWER_REPLICATION_THROTTLED_RATE;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MAX_SIZE;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MIGRATION_POLICY;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_INITIAL_REBALANCE_DELAY_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_MAX_SIZE;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.LEADER_REPLICATION_THROTTLED_RATE;
import static dev.odradek.server.config.BrokerConfigKeys.NUM_PARTITIONS;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_RETENTION_MINUTES;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_NUM_PARTITIONS;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_SEGMENT_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.QUEUED_MAX_REQUEST_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_FETCH_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_FETCH_MIN_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_FETCH_RESPONSE_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_FETCH_WAIT_MAX_MS;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_LAG_TIME_MAX_MS;
import static dev.odradek.server.config.BrokerConfigKeys.REPLICA_SOCKET_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.SOCKET_LISTEN_BACKLOG_SIZE;
import static dev.odradek.server.config.BrokerConfigKeys.SOCKET_RECEIVE_BUFFER_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.SOCKET_REQUEST_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.SOCKET_SEND_BUFFER_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_MIN_ISR;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_NUM_PARTITIONS;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_STATE_LOG_SEGMENT_BYTES;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.odradek.coordinator.membership.ConsumerGroupConfig;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.ShareMembershipConfig;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicCreationConfig;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.ControllerConfig;
import dev.odradek.replica.ReplicaConfig;
import dev.odradek.replica.fetcher.ReplicaFetcherConfig;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.api.topic.InternalTopic;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.config.ShareConfigKeys;
import dev.odradek.server.config.StreamsConfigKeys;
import dev.odradek.server.network.NetworkConfig;
import dev.odradek.server.request.ProduceWindow;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Derives each component's own config from the broker's, so that the lower modules need not know
 * its keys.
 */
final class ComponentConfigs {
  private ComponentConfigs() {}

  static NetworkConfig network(BrokerConfig config) {
    long maxQueuedBytes = config.get(QUEUED_MAX_REQUEST_BYTES);
    return new NetworkConfig(
        config.networkThreads(),
        config.get(SOCKET_REQUEST_MAX_BYTES),
        maxQueuedBytes > 0 ? maxQueuedBytes : Long.MAX_VALUE,
        config.get(CONNECTIONS_MAX_IDLE_MS) > 0 ? config.get(CONNECTIONS_MAX_IDLE_MS) : -1,
        config.get(SOCKET_SEND_BUFFER_BYTES),
        config.get(SOCKET_RECEIVE_BUFFER_BYTES),
        config.get(SOCKET_LISTEN_BACKLOG_SIZE));
  }

  static GroupCoordinatorConfig groups(BrokerConfig config) {
    return new GroupCoordinatorConfig(
        config.get(GROUP_MIN_SESSION_TIMEOUT_MS),
        config.get(GROUP_MAX_SESSION_TIMEOUT_MS),
        config.get(GROUP_INITIAL_REBALANCE_DELAY_MS),
        config.get(GROUP_MAX_SIZE),
        MINUTES.toMillis(config.get(OFFSETS_RETENTION_MINUTES)),
        consumerGroups(config),
        () ->
            new ShareMembershipConfig(
                config.get(ShareConfigKeys.SESSION_TIMEOUT_MS),
                config.get(ShareConfigKeys.HEARTBEAT_INTERVAL_MS),
                config.get(ShareConfigKeys.MAX_SIZE)),
        () -> streamsGroups(config));
  }

  private static StreamsGroupConfig streamsGroups(BrokerConfig config) {
    return new StreamsGroupConfig(
        config.get(StreamsConfigKeys.SESSION_TIMEOUT_MS),
        config.get(StreamsConfigKeys.HEARTBEAT_INTERVAL_MS),
        config.get(StreamsConfigKeys.MAX_SIZE),
        config.get(StreamsConfigKeys.NUM_STANDBY_REPLICAS),
        config.get(StreamsConfigKeys.INITIAL_REBALANCE_DELAY_MS),
        config.get(StreamsConfigKeys.TASK_OFFSET_INTERVAL_MS),
        config.get(StreamsConfigKeys.ACCEPTABLE_RECOVERY_LAG),
        config.get(StreamsConfigKeys.RACK_AWARE_ASSIGNMENT_TAGS));
  }

  private static ConsumerGroupConfig consumerGroups(BrokerConfig config) {
    String policy = config.get(GROUP_CONSUMER_MIGRATION_POLICY);
    return new ConsumerGroupConfig(
        config.get(GROUP_CONSUMER_SESSION_TIMEOUT_MS),
        config.get(GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS),
        config.get(GROUP_CONSUMER_MAX_SIZE),
        config.consumerAssignors(),
        policy.equals("bidirectional") || policy.equals("upgrade"),
        policy.equals("bidirectional") || policy.equals("downgrade"));
  }

  static ReplicaConfig replicas(DynamicBrokerConfig liveConfig) {
    return new ReplicaConfig(
        liveConfig.current().nodeId(),
        liveConfig.current().get(REPLICA_LAG_TIME_MAX_MS),
        liveConfig::topicDefaults,
        () -> liveConfig.current().get(LEADER_REPLICATION_THROTTLED_RATE));
  }

  static ReplicaFetcherConfig replicaFetchers(DynamicBrokerConfig liveConfig) {
    BrokerConfig config = liveConfig.current();
    return new ReplicaFetcherConfig(
        config.nodeId(),
        config.interBrokerListener(),
        config.get(REPLICA_FETCH_WAIT_MAX_MS),
        config.get(REPLICA_FETCH_MIN_BYTES),
        config.get(REPLICA_FETCH_MAX_BYTES),
        config.get(REPLICA_FETCH_RESPONSE_MAX_BYTES),
        config.get(REPLICA_SOCKET_TIMEOUT_MS),
        config.hasRackAwareReplicaSelector(),
        () -> liveConfig.current().get(FOLLOWER_REPLICATION_THROTTLED_RATE));
  }

  static ProduceWindow produceWindow(BrokerConfig config) {
    return new ProduceWindow(
        Math.min(
            config.get(REPLICA_FETCH_MAX_BYTES), config.get(REPLICA_FETCH_RESPONSE_MAX_BYTES)));
  }

  static ControllerConfig controller(DynamicBrokerConfig liveConfig, IntSupplier firstLeaderEpoch) {
    Map<String, InternalTopic> internal = internalTopics(liveConfig.current());
    return new ControllerConfig(
        liveConfig::topicDefaults,
        liveConfig.current().get(DELETE_TOPIC_ENABLE),
        name -> internal.containsKey(name) ? internal.get(name).targetReplicationFactor() : 0,
        firstLeaderEpoch);
  }

  static Map<String, InternalTopic> internalTopics(BrokerConfig config) {
    return Map.of(
        Topic.CONSUMER_OFFSETS,
        new InternalTopic(
            Topic.CONSUMER_OFFSETS,
            config.get(OFFSETS_TOPIC_NUM_PARTITIONS),
            config.find(OFFSETS_TOPIC_REPLICATION_FACTOR),
            config.get(OFFSETS_TOPIC_SEGMENT_BYTES),
            null),
        Topic.TRANSACTION_STATE,
        new InternalTopic(
            Topic.TRANSACTION_STATE,
            config.get(TRANSACTION_STATE_LOG_NUM_PARTITIONS),
            config.find(TRANSACTION_STATE_LOG_REPLICATION_FACTOR),
            config.get(TRANSACTION_STATE_LOG_SEGMENT_BYTES),
            config.find(TRANSACTION_STATE_LOG_MIN_ISR)),
        Topic.SHARE_GROUP_STATE,
        new InternalTopic(
            Topic.SHARE_GROUP_STATE,
            config.get(ShareConfigKeys.STATE_TOPIC_NUM_PARTITIONS),
            config.find(ShareConfigKeys.STATE_TOPIC_REPLICATION_FACTOR),
            config.get(ShareConfigKeys.STATE_TOPIC_SEGMENT_BYTES),
            config.find(ShareConfigKeys.STATE_TOPIC_MIN_ISR)));
  }

  static AutoTopicCreation autoTopicCreation(
      DynamicBrokerConfig liveConfig, Cluster cluster, BrokerLimits limits) {
    BrokerConfig config = liveConfig.current();
    var creationConfig =
        new TopicCreationConfig(
            config.get(NUM_PARTITIONS),
            config.get(DEFAULT_REPLICATION_FACTOR),
            limits.maxReplicas(),
            liveConfig::topicDefaults);
    return new AutoTopicCreation(new TopicAdmin(cluster, creationConfig), internalTopics(config));
  }

  static LongSupplier alterLogDirsRate(DynamicBrokerConfig liveConfig) {
    return () -> liveConfig.current().get(REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND);
  }
}
