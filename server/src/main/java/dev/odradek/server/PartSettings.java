package dev.odradek.server;

import static dev.odradek.server.settings.BrokerConfigKeys.CONNECTIONS_MAX_IDLE_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.DELETE_TOPIC_ENABLE;
import static dev.odradek.server.settings.BrokerConfigKeys.FOLLOWER_REPLICATION_THROTTLED_RATE;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_ASSIGNORS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MAX_SIZE;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MIGRATION_POLICY;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_INITIAL_REBALANCE_DELAY_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_MAX_SIZE;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.LEADER_REPLICATION_THROTTLED_RATE;
import static dev.odradek.server.settings.BrokerConfigKeys.NUM_NETWORK_THREADS;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_RETENTION_MINUTES;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_NUM_PARTITIONS;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_SEGMENT_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.QUEUED_MAX_REQUEST_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_FETCH_MAX_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_FETCH_MIN_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_FETCH_RESPONSE_MAX_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_FETCH_WAIT_MAX_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_LAG_TIME_MAX_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.REPLICA_SOCKET_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.SOCKET_LISTEN_BACKLOG_SIZE;
import static dev.odradek.server.settings.BrokerConfigKeys.SOCKET_RECEIVE_BUFFER_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.SOCKET_REQUEST_MAX_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.SOCKET_SEND_BUFFER_BYTES;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_MIN_ISR;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_NUM_PARTITIONS;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_SEGMENT_BYTES;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.odradek.coordinator.membership.ConsumerSettings;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.ControllerPolicy;
import dev.odradek.replica.ReplicaSettings;
import dev.odradek.replica.follow.FetchSettings;
import dev.odradek.server.api.ProduceWindow;
import dev.odradek.server.api.topic.InternalTopic;
import dev.odradek.server.network.NetworkSettings;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.util.Map;

/** A broker's settings, in the forms that its parts take. */
final class PartSettings {
  private PartSettings() {}

  static NetworkSettings ofNetwork(BrokerSettings settings) {
    long maxQueuedBytes = settings.get(QUEUED_MAX_REQUEST_BYTES);
    return new NetworkSettings(
        settings.isSet(NUM_NETWORK_THREADS)
            ? settings.get(NUM_NETWORK_THREADS)
            : Math.min(Runtime.getRuntime().availableProcessors(), 8),
        settings.get(SOCKET_REQUEST_MAX_BYTES),
        maxQueuedBytes > 0 ? maxQueuedBytes : Long.MAX_VALUE,
        settings.get(CONNECTIONS_MAX_IDLE_MS),
        settings.get(SOCKET_SEND_BUFFER_BYTES),
        settings.get(SOCKET_RECEIVE_BUFFER_BYTES),
        settings.get(SOCKET_LISTEN_BACKLOG_SIZE));
  }

  static GroupSettings ofGroups(BrokerSettings settings) {
    return new GroupSettings(
        settings.get(GROUP_MIN_SESSION_TIMEOUT_MS),
        settings.get(GROUP_MAX_SESSION_TIMEOUT_MS),
        settings.get(GROUP_INITIAL_REBALANCE_DELAY_MS),
        settings.get(GROUP_MAX_SIZE),
        MINUTES.toMillis(settings.get(OFFSETS_RETENTION_MINUTES)),
        ofConsumers(settings));
  }

  private static ConsumerSettings ofConsumers(BrokerSettings settings) {
    String policy = settings.get(GROUP_CONSUMER_MIGRATION_POLICY);
    return new ConsumerSettings(
        settings.get(GROUP_CONSUMER_SESSION_TIMEOUT_MS),
        settings.get(GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS),
        settings.get(GROUP_CONSUMER_MAX_SIZE),
        settings.get(GROUP_CONSUMER_ASSIGNORS),
        policy.equals("bidirectional") || policy.equals("upgrade"),
        policy.equals("bidirectional") || policy.equals("downgrade"));
  }

  static ReplicaSettings ofReplicas(LiveSettings live) {
    return new ReplicaSettings(
        live.current().nodeId(),
        live.current().get(REPLICA_LAG_TIME_MAX_MS),
        live::topicDefaults,
        () -> live.current().get(LEADER_REPLICATION_THROTTLED_RATE));
  }

  static FetchSettings ofFetchers(LiveSettings live) {
    BrokerSettings settings = live.current();
    return new FetchSettings(
        settings.nodeId(),
        settings.interBrokerListener(),
        settings.get(REPLICA_FETCH_WAIT_MAX_MS),
        settings.get(REPLICA_FETCH_MIN_BYTES),
        settings.get(REPLICA_FETCH_MAX_BYTES),
        settings.get(REPLICA_FETCH_RESPONSE_MAX_BYTES),
        settings.get(REPLICA_SOCKET_TIMEOUT_MS),
        () -> live.current().get(FOLLOWER_REPLICATION_THROTTLED_RATE));
  }

  static ProduceWindow ofProduceWindow(BrokerSettings settings) {
    return new ProduceWindow(
        Math.min(
            settings.get(REPLICA_FETCH_MAX_BYTES), settings.get(REPLICA_FETCH_RESPONSE_MAX_BYTES)));
  }

  static ControllerPolicy ofController(LiveSettings live) {
    Map<String, InternalTopic> internal = ofInternalTopics(live.current());
    return new ControllerPolicy(
        live::topicDefaults,
        live.current().get(DELETE_TOPIC_ENABLE),
        name -> internal.containsKey(name) ? internal.get(name).replicasToGrowTo() : 0);
  }

  static Map<String, InternalTopic> ofInternalTopics(BrokerSettings settings) {
    return Map.of(
        Topic.CONSUMER_OFFSETS,
        new InternalTopic(
            Topic.CONSUMER_OFFSETS,
            settings.get(OFFSETS_TOPIC_NUM_PARTITIONS),
            settings.find(OFFSETS_TOPIC_REPLICATION_FACTOR),
            settings.get(OFFSETS_TOPIC_SEGMENT_BYTES),
            null),
        Topic.TRANSACTION_STATE,
        new InternalTopic(
            Topic.TRANSACTION_STATE,
            settings.get(TRANSACTION_STATE_LOG_NUM_PARTITIONS),
            settings.find(TRANSACTION_STATE_LOG_REPLICATION_FACTOR),
            settings.get(TRANSACTION_STATE_LOG_SEGMENT_BYTES),
            settings.find(TRANSACTION_STATE_LOG_MIN_ISR)));
  }
}
