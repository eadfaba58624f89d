package dev.odradek.server;

import static dev.odradek.server.settings.BrokerSetting.AUTO_CREATE_TOPICS_ENABLE;
import static dev.odradek.server.settings.BrokerSetting.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerSetting.DELETE_TOPIC_ENABLE;
import static dev.odradek.server.settings.BrokerSetting.FETCH_MAX_BYTES;
import static dev.odradek.server.settings.BrokerSetting.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS;
import static dev.odradek.server.settings.BrokerSetting.MAX_REQUEST_PARTITION_SIZE_LIMIT;
import static dev.odradek.server.settings.BrokerSetting.NUM_PARTITIONS;
import static dev.odradek.server.settings.BrokerSetting.OFFSETS_TOPIC_NUM_PARTITIONS;
import static dev.odradek.server.settings.BrokerSetting.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerSetting.OFFSETS_TOPIC_SEGMENT_BYTES;
import static dev.odradek.server.settings.BrokerSetting.OFFSET_METADATA_MAX_BYTES;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ProducerIds;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicPolicy;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.DispatchTable;
import dev.odradek.server.api.Route;
import dev.odradek.server.api.config.DescribeConfigsHandler;
import dev.odradek.server.api.fetch.FetchHandler;
import dev.odradek.server.api.fetch.FetchSessions;
import dev.odradek.server.api.fetch.ListOffsetsHandler;
import dev.odradek.server.api.fetch.OffsetForLeaderEpochHandler;
import dev.odradek.server.api.group.DescribeGroupsHandler;
import dev.odradek.server.api.group.FindCoordinatorHandler;
import dev.odradek.server.api.group.HeartbeatHandler;
import dev.odradek.server.api.group.JoinGroupHandler;
import dev.odradek.server.api.group.LeaveGroupHandler;
import dev.odradek.server.api.group.ListGroupsHandler;
import dev.odradek.server.api.group.OffsetCommitHandler;
import dev.odradek.server.api.group.OffsetFetchHandler;
import dev.odradek.server.api.group.SyncGroupHandler;
import dev.odradek.server.api.produce.InitProducerIdHandler;
import dev.odradek.server.api.produce.ProduceHandler;
import dev.odradek.server.api.topic.AutoTopics;
import dev.odradek.server.api.topic.CreateTopicsHandler;
import dev.odradek.server.api.topic.DeleteTopicsHandler;
import dev.odradek.server.api.topic.DescribeClusterHandler;
import dev.odradek.server.api.topic.DescribeTopicPartitionsHandler;
import dev.odradek.server.api.topic.ListPartitionReassignmentsHandler;
import dev.odradek.server.api.topic.MetadataHandler;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import java.util.List;
import java.util.concurrent.Executor;

/** The dispatch table: one line for each API that a broker serves. */
record Apis(
    BrokerSettings settings,
    Cluster cluster,
    ReplicaManager replicas,
    GroupCoordinator groups,
    Clock clock,
    Executor workers) {
  DispatchTable table() {
    var addresses =
        new AddressBook(
            settings.nodeId(),
            settings.listeners().stream()
                .filter(Listener::hasNoHost)
                .map(each -> each.bound().listener())
                .collect(toSet()));
    var admin =
        new TopicAdmin(
            cluster,
            new TopicPolicy(
                settings.int32(NUM_PARTITIONS),
                settings.int32(DEFAULT_REPLICATION_FACTOR),
                settings.topicDefaults()));
    var autoTopics = new AutoTopics(admin, offsetsTopic());
    var sessions =
        new FetchSessions(settings.int32(MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS), clock);
    return new DispatchTable(
        cluster.snapshot().clusterId(),
        settings.nodeId(),
        List.of(
            new Route<>(ApiKey.PRODUCE, new ProduceHandler(cluster, replicas, clock, workers)),
            new Route<>(
                ApiKey.INIT_PRODUCER_ID,
                new InitProducerIdHandler(new ProducerIds(cluster, settings.nodeId()))),
            new Route<>(
                ApiKey.FETCH,
                4,
                new FetchHandler(
                    cluster, replicas, sessions, settings.int32(FETCH_MAX_BYTES), clock)),
            new Route<>(ApiKey.LIST_OFFSETS, new ListOffsetsHandler(replicas, workers)),
            new Route<>(ApiKey.OFFSET_FOR_LEADER_EPOCH, new OffsetForLeaderEpochHandler(replicas)),
            new Route<>(
                ApiKey.METADATA,
                new MetadataHandler(
                    cluster, addresses, autoTopics, settings.flag(AUTO_CREATE_TOPICS_ENABLE))),
            new Route<>(ApiKey.DESCRIBE_CLUSTER, new DescribeClusterHandler(cluster, addresses)),
            new Route<>(
                ApiKey.DESCRIBE_TOPIC_PARTITIONS,
                new DescribeTopicPartitionsHandler(
                    cluster, settings.int32(MAX_REQUEST_PARTITION_SIZE_LIMIT))),
            new Route<>(ApiKey.CREATE_TOPICS, new CreateTopicsHandler(admin)),
            new Route<>(
                ApiKey.DELETE_TOPICS,
                new DeleteTopicsHandler(admin, settings.flag(DELETE_TOPIC_ENABLE))),
            new Route<>(
                ApiKey.LIST_PARTITION_REASSIGNMENTS, new ListPartitionReassignmentsHandler()),
            new Route<>(ApiKey.DESCRIBE_CONFIGS, new DescribeConfigsHandler(cluster, settings)),
            new Route<>(
                ApiKey.FIND_COORDINATOR,
                new FindCoordinatorHandler(cluster, addresses, autoTopics)),
            new Route<>(ApiKey.JOIN_GROUP, new JoinGroupHandler(groups)),
            new Route<>(ApiKey.SYNC_GROUP, new SyncGroupHandler(groups)),
            new Route<>(ApiKey.HEARTBEAT, new HeartbeatHandler(groups)),
            new Route<>(ApiKey.LEAVE_GROUP, new LeaveGroupHandler(groups)),
            new Route<>(
                ApiKey.OFFSET_COMMIT,
                new OffsetCommitHandler(
                    cluster, groups, settings.int32(OFFSET_METADATA_MAX_BYTES))),
            new Route<>(ApiKey.OFFSET_FETCH, new OffsetFetchHandler(cluster, groups)),
            new Route<>(ApiKey.LIST_GROUPS, new ListGroupsHandler(groups)),
            new Route<>(ApiKey.DESCRIBE_GROUPS, new DescribeGroupsHandler(groups))));
  }

  private AutoTopics.OffsetsTopic offsetsTopic() {
    return new AutoTopics.OffsetsTopic(
        settings.int32(OFFSETS_TOPIC_NUM_PARTITIONS),
        settings.isSet(OFFSETS_TOPIC_REPLICATION_FACTOR)
            ? settings.int32(OFFSETS_TOPIC_REPLICATION_FACTOR)
            : null,
        settings.int32(OFFSETS_TOPIC_SEGMENT_BYTES));
  }
}
