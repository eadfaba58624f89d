package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.AUTO_CREATE_TOPICS_ENABLE;
import static dev.odradek.server.config.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.DELETE_TOPIC_ENABLE;
import static dev.odradek.server.config.BrokerConfigKeys.FETCH_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS;
import static dev.odradek.server.config.BrokerConfigKeys.MAX_REQUEST_PARTITION_SIZE_LIMIT;
import static dev.odradek.server.config.BrokerConfigKeys.NUM_PARTITIONS;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSET_METADATA_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_MAX_TIMEOUT_MS;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.AclAdmin;
import dev.odradek.metadata.admin.ClientEntityAdmin;
import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicCreationConfig;
import dev.odradek.metadata.config.Config;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.maintenance.ReplicaAlterLogDirs;
import dev.odradek.replica.read.DownConverter;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.api.cluster.AlterPartitionReassignmentsHandler;
import dev.odradek.server.api.cluster.ElectLeadersHandler;
import dev.odradek.server.api.cluster.ListPartitionReassignmentsHandler;
import dev.odradek.server.api.config.AlterConfigsHandler;
import dev.odradek.server.api.config.ConfigResources;
import dev.odradek.server.api.config.DescribeConfigsHandler;
import dev.odradek.server.api.config.IncrementalAlterConfigsHandler;
import dev.odradek.server.api.config.ListConfigResourcesHandler;
import dev.odradek.server.api.fetch.FetchHandler;
import dev.odradek.server.api.fetch.FetchSessionCache;
import dev.odradek.server.api.fetch.ListOffsetsHandler;
import dev.odradek.server.api.fetch.OffsetForLeaderEpochHandler;
import dev.odradek.server.api.fetch.OldClientFetches;
import dev.odradek.server.api.group.ConsumerGroupDescribeHandler;
import dev.odradek.server.api.group.ConsumerGroupHeartbeatHandler;
import dev.odradek.server.api.group.DeleteGroupsHandler;
import dev.odradek.server.api.group.DescribeGroupsHandler;
import dev.odradek.server.api.group.FindCoordinatorHandler;
import dev.odradek.server.api.group.HeartbeatHandler;
import dev.odradek.server.api.group.JoinGroupHandler;
import dev.odradek.server.api.group.LeaveGroupHandler;
import dev.odradek.server.api.group.ListGroupsHandler;
import dev.odradek.server.api.group.OffsetCommitHandler;
import dev.odradek.server.api.group.OffsetDeleteHandler;
import dev.odradek.server.api.group.OffsetFetchHandler;
import dev.odradek.server.api.group.SyncGroupHandler;
import dev.odradek.server.api.group.TxnOffsetCommitHandler;
import dev.odradek.server.api.produce.DescribeProducersHandler;
import dev.odradek.server.api.produce.InitProducerIdHandler;
import dev.odradek.server.api.produce.ProduceHandler;
import dev.odradek.server.api.produce.ProduceTxnVerifier;
import dev.odradek.server.api.security.AlterClientQuotasHandler;
import dev.odradek.server.api.security.AlterUserScramCredentialsHandler;
import dev.odradek.server.api.security.CreateAclsHandler;
import dev.odradek.server.api.security.DeleteAclsHandler;
import dev.odradek.server.api.security.DescribeAclsHandler;
import dev.odradek.server.api.security.DescribeClientQuotasHandler;
import dev.odradek.server.api.security.DescribeUserScramCredentialsHandler;
import dev.odradek.server.api.security.SaslAuthenticateHandler;
import dev.odradek.server.api.security.SaslHandshakeHandler;
import dev.odradek.server.api.storage.AlterReplicaLogDirsHandler;
import dev.odradek.server.api.storage.DeleteRecordsHandler;
import dev.odradek.server.api.storage.DescribeLogDirsHandler;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.api.topic.CreatePartitionsHandler;
import dev.odradek.server.api.topic.CreateTopicsHandler;
import dev.odradek.server.api.topic.DeleteTopicsHandler;
import dev.odradek.server.api.topic.DescribeClusterHandler;
import dev.odradek.server.api.topic.DescribeTopicPartitionsHandler;
import dev.odradek.server.api.topic.MetadataHandler;
import dev.odradek.server.api.transaction.AddOffsetsToTxnHandler;
import dev.odradek.server.api.transaction.AddPartitionsToTxnHandler;
import dev.odradek.server.api.transaction.DescribeTransactionsHandler;
import dev.odradek.server.api.transaction.EndTxnHandler;
import dev.odradek.server.api.transaction.ListTransactionsHandler;
import dev.odradek.server.api.transaction.WriteTxnMarkersHandler;
import dev.odradek.server.authorizer.Authorizer;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.quota.ClientQuotaManager;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.AdvertisedListenerCheck;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.DispatchTable;
import dev.odradek.server.request.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** Joins the routes of all APIs into the broker's dispatch table. */
record ApiRoutes(
    DynamicBrokerConfig liveConfig,
    Cluster cluster,
    boolean isAlone,
    BrokerLimits limits,
    ReplicaManager replicas,
    ReplicaAlterLogDirs alterLogDirs,
    Coordinators coordinators,
    NetworkComponents networkComponents,
    Clock clock,
    Executor workers) {

  RequestServices requestServices(Route<?> envelopeRoute) {
    Config config = liveConfig.current();
    var authorizer = new Authorizer(config, () -> cluster.snapshot().security().acls());
    return new RequestServices(
        dispatchTable(authorizer, envelopeRoute),
        new AdvertisedListenerCheck(cluster::snapshot, advertisedEndpoints(), clock),
        networkComponents.requestMetrics(),
        authorizer,
        new ClientQuotaManager(config, () -> cluster.snapshot().security(), clock),
        ComponentConfigs.produceWindow(liveConfig.current()));
  }

  private AdvertisedEndpoints advertisedEndpoints() {
    BrokerConfig config = liveConfig.current();
    return new AdvertisedEndpoints(
        config.nodeId(),
        config.listeners().stream()
            .filter(ListenerConfig::hasNoHost)
            .map(each -> each.bound().listener())
            .collect(toSet()),
        Set.copyOf(config.get(BrokerConfigKeys.ADVERTISED_LOCALHOST_TO)));
  }

  private DispatchTable dispatchTable(Authorizer authorizer, Route<?> envelopeRoute) {
    BrokerConfig config = liveConfig.current();
    AdvertisedEndpoints addresses = advertisedEndpoints();
    AutoTopicCreation autoTopicCreation = autoTopicCreation();
    List<Route<?>> routes = new ArrayList<>(records(config, addresses));
    routes.addAll(topics(config, addresses, autoTopicCreation));
    routes.addAll(groups(config, addresses, autoTopicCreation));
    routes.addAll(transactions(config, autoTopicCreation));
    routes.addAll(operations());
    routes.addAll(partitions());
    routes.addAll(security(authorizer));
    routes.add(envelopeRoute);
    return new DispatchTable(
        cluster.snapshot().clusterId(), config.nodeId(), routes, networkComponents.apiOverrides());
  }

  AutoTopicCreation autoTopicCreation() {
    BrokerConfig config = liveConfig.current();
    var policy =
        new TopicCreationConfig(
            config.get(NUM_PARTITIONS),
            config.get(DEFAULT_REPLICATION_FACTOR),
            limits.maxReplicas(),
            liveConfig::topicDefaults);
    return new AutoTopicCreation(
        new TopicAdmin(cluster, policy), ComponentConfigs.internalTopics(config));
  }

  private MetadataBarrier metadataBarrier() {
    return new MetadataBarrier(cluster, !isAlone, workers);
  }

  /** Returns a route whose requests always wait at the {@link MetadataBarrier}. */
  private <Q extends Message> Route<Q> fresh(ApiKey key, ApiHandler<Q> handler) {
    return new Route<>(key, metadataBarrier().always(handler));
  }

  private List<Route<?>> records(BrokerConfig config, AdvertisedEndpoints addresses) {
    var sessions =
        new FetchSessionCache(config.get(MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS), clock);
    var oldClients = new OldClientFetches(new DownConverter(replicas), clock, workers);
    var produce =
        new ProduceHandler(
            cluster,
            replicas,
            addresses,
            new ProduceTxnVerifier(coordinators.verifier),
            clock,
            workers);
    var fetch =
        new FetchHandler(
            cluster,
            replicas,
            addresses,
            sessions,
            oldClients,
            networkComponents.topicMeters(),
            config.get(FETCH_MAX_BYTES),
            clock);
    var listOffsets = new ListOffsetsHandler(replicas, workers);

    return List.of(
        new Route<>(ApiKey.PRODUCE, metadataBarrier().when(produce::seemsMisdirected, produce)),
        fresh(ApiKey.DESCRIBE_PRODUCERS, new DescribeProducersHandler(replicas)),
        new Route<>(ApiKey.FETCH, metadataBarrier().when(fetch::seemsMisdirected, fetch)),
        new Route<>(
            ApiKey.LIST_OFFSETS,
            metadataBarrier().when(listOffsets::seemsMisdirected, listOffsets)),
        fresh(ApiKey.OFFSET_FOR_LEADER_EPOCH, new OffsetForLeaderEpochHandler(replicas)));
  }

  private List<Route<?>> topics(
      BrokerConfig config, AdvertisedEndpoints addresses, AutoTopicCreation autoTopicCreation) {
    TopicAdmin admin = autoTopicCreation.admin();
    return List.of(
        fresh(
            ApiKey.METADATA,
            new MetadataHandler(
                cluster, addresses, autoTopicCreation, config.get(AUTO_CREATE_TOPICS_ENABLE))),
        fresh(ApiKey.DESCRIBE_CLUSTER, new DescribeClusterHandler(cluster, addresses)),
        fresh(
            ApiKey.DESCRIBE_TOPIC_PARTITIONS,
            new DescribeTopicPartitionsHandler(
                cluster, config.get(MAX_REQUEST_PARTITION_SIZE_LIMIT))),
        new Route<>(ApiKey.CREATE_TOPICS, new CreateTopicsHandler(admin)),
        new Route<>(ApiKey.CREATE_PARTITIONS, new CreatePartitionsHandler(admin)),
        fresh(
            ApiKey.DELETE_TOPICS, new DeleteTopicsHandler(admin, config.get(DELETE_TOPIC_ENABLE))));
  }

  private List<Route<?>> partitions() {
    var admin = new PartitionAdmin(cluster);
    return List.of(
        fresh(ApiKey.ELECT_LEADERS, new ElectLeadersHandler(admin)),
        new Route<>(
            ApiKey.ALTER_PARTITION_REASSIGNMENTS, new AlterPartitionReassignmentsHandler(admin)),
        fresh(ApiKey.LIST_PARTITION_REASSIGNMENTS, new ListPartitionReassignmentsHandler(cluster)));
  }

  private List<Route<?>> groups(
      BrokerConfig config, AdvertisedEndpoints addresses, AutoTopicCreation autoTopicCreation) {
    GroupCoordinator groups = coordinators.groups;
    var commit =
        new OffsetCommitHandler(cluster, groups, config.get(OFFSET_METADATA_MAX_BYTES), clock);
    var heartbeat =
        new ConsumerGroupHeartbeatHandler(
            cluster, groups, ComponentConfigs.groups(config).consumer().assignors(), workers);
    return List.of(
        fresh(
            ApiKey.FIND_COORDINATOR,
            new FindCoordinatorHandler(cluster, addresses, autoTopicCreation)),
        new Route<>(
            ApiKey.JOIN_GROUP,
            metadataBarrier()
                .when(
                    request -> !groups.coordinates(request.groupId()),
                    new JoinGroupHandler(groups))),
        new Route<>(ApiKey.SYNC_GROUP, new SyncGroupHandler(groups)),
        new Route<>(ApiKey.HEARTBEAT, new HeartbeatHandler(groups)),
        new Route<>(ApiKey.LEAVE_GROUP, new LeaveGroupHandler(groups)),
        new Route<>(
            ApiKey.CONSUMER_GROUP_HEARTBEAT,
            metadataBarrier().when(heartbeat::seemsMisdirected, heartbeat)),
        fresh(ApiKey.CONSUMER_GROUP_DESCRIBE, new ConsumerGroupDescribeHandler(groups)),
        new Route<>(ApiKey.OFFSET_COMMIT, metadataBarrier().when(commit::seemsMisdirected, commit)),
        fresh(ApiKey.OFFSET_FETCH, new OffsetFetchHandler(groups)),
        fresh(ApiKey.OFFSET_DELETE, new OffsetDeleteHandler(cluster, groups)),
        fresh(ApiKey.LIST_GROUPS, new ListGroupsHandler(groups)),
        fresh(ApiKey.DESCRIBE_GROUPS, new DescribeGroupsHandler(groups)),
        fresh(ApiKey.DELETE_GROUPS, new DeleteGroupsHandler(groups)));
  }

  private List<Route<?>> transactions(BrokerConfig config, AutoTopicCreation autoTopicCreation) {
    TransactionCoordinator transactions = coordinators.transactions;
    if (!isAlone) {
      coordinators.producerIds.reserveBlock();
    }
    var init =
        new InitProducerIdHandler(
            coordinators.producerIds, transactions, config.get(TRANSACTION_MAX_TIMEOUT_MS));
    var add = new AddPartitionsToTxnHandler(coordinators.partitionAdder);
    var commit =
        new TxnOffsetCommitHandler(
            replicas,
            coordinators.groups,
            coordinators.verifier,
            config.get(OFFSET_METADATA_MAX_BYTES),
            clock);
    return List.of(
        new Route<>(ApiKey.INIT_PRODUCER_ID, metadataBarrier().when(init::seemsMisdirected, init)),
        new Route<>(
            ApiKey.ADD_PARTITIONS_TO_TXN, metadataBarrier().when(add::seemsMisdirected, add)),
        new Route<>(
            ApiKey.ADD_OFFSETS_TO_TXN, new AddOffsetsToTxnHandler(transactions, autoTopicCreation)),
        new Route<>(
            ApiKey.TXN_OFFSET_COMMIT, metadataBarrier().when(commit::seemsMisdirected, commit)),
        new Route<>(ApiKey.END_TXN, new EndTxnHandler(transactions)),
        new Route<>(
            ApiKey.WRITE_TXN_MARKERS, new WriteTxnMarkersHandler(coordinators.markerWriter)),
        fresh(ApiKey.DESCRIBE_TRANSACTIONS, new DescribeTransactionsHandler(transactions)),
        fresh(ApiKey.LIST_TRANSACTIONS, new ListTransactionsHandler(transactions, clock, workers)));
  }

  private List<Route<?>> security(Authorizer authorizer) {
    var acls = new AclAdmin(cluster);
    var clients = new ClientEntityAdmin(cluster);
    return List.of(
        new Route<>(ApiKey.SASL_HANDSHAKE, new SaslHandshakeHandler()),
        new Route<>(ApiKey.SASL_AUTHENTICATE, new SaslAuthenticateHandler()),
        fresh(ApiKey.DESCRIBE_ACLS, new DescribeAclsHandler(cluster, authorizer)),
        fresh(ApiKey.CREATE_ACLS, new CreateAclsHandler(acls, authorizer)),
        fresh(ApiKey.DELETE_ACLS, new DeleteAclsHandler(acls, authorizer, workers)),
        fresh(
            ApiKey.DESCRIBE_USER_SCRAM_CREDENTIALS,
            new DescribeUserScramCredentialsHandler(cluster)),
        fresh(
            ApiKey.ALTER_USER_SCRAM_CREDENTIALS,
            new AlterUserScramCredentialsHandler(
                clients, networkComponents.securityRegistry().bootstrapPasswords())),
        fresh(ApiKey.DESCRIBE_CLIENT_QUOTAS, new DescribeClientQuotasHandler(cluster)),
        fresh(ApiKey.ALTER_CLIENT_QUOTAS, new AlterClientQuotasHandler(clients)));
  }

  private List<Route<?>> operations() {
    var resources =
        new ConfigResources(
            cluster, liveConfig, networkComponents.securityRegistry()::validateReconfiguration);
    return List.of(
        fresh(ApiKey.DESCRIBE_CONFIGS, new DescribeConfigsHandler(resources)),
        new Route<>(ApiKey.ALTER_CONFIGS, new AlterConfigsHandler(resources)),
        new Route<>(
            ApiKey.INCREMENTAL_ALTER_CONFIGS, new IncrementalAlterConfigsHandler(resources)),
        fresh(ApiKey.LIST_CONFIG_RESOURCES, new ListConfigResourcesHandler(cluster)),
        fresh(ApiKey.DELETE_RECORDS, new DeleteRecordsHandler(replicas, workers)),
        fresh(
            ApiKey.DESCRIBE_LOG_DIRS, new DescribeLogDirsHandler(replicas, alterLogDirs, workers)),
        fresh(
            ApiKey.ALTER_REPLICA_LOG_DIRS, new AlterReplicaLogDirsHandler(replicas, alterLogDirs)));
  }
}
