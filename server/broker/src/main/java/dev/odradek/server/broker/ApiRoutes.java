package dev.odradek.server.broker;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.config.Config;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.maintenance.ReplicaAlterLogDirs;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.api.cluster.ClusterRoutes;
import dev.odradek.server.api.config.ConfigRoutes;
import dev.odradek.server.api.fetch.FetchRoutes;
import dev.odradek.server.api.group.GroupRoutes;
import dev.odradek.server.api.produce.ProduceRoutes;
import dev.odradek.server.api.security.SecurityRoutes;
import dev.odradek.server.api.share.ShareRoutes;
import dev.odradek.server.api.storage.StorageRoutes;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.api.topic.TopicRoutes;
import dev.odradek.server.api.transaction.TransactionRoutes;
import dev.odradek.server.authorizer.Authorizer;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.quota.ClientQuotaManager;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.AdvertisedListenerCheck;
import dev.odradek.server.request.DispatchTable;
import dev.odradek.server.request.Route;
import dev.odradek.server.security.ListenerSecurityRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Joins the routes that the API packages export into the broker's dispatch table, and adds the
 * authorizer and the quotas that every request passes.
 */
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
    Executor workers,
    InterBrokerClient interBrokerClient,
    Executor quorumThreads) {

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
        listener ->
            liveConfig.current().listeners().stream()
                .anyMatch(each -> each.hasNoHost() && each.bound().listener().equals(listener)),
        Set.copyOf(config.get(BrokerConfigKeys.ADVERTISED_LOCALHOST_TO)));
  }

  private DispatchTable dispatchTable(Authorizer authorizer, Route<?> envelopeRoute) {
    BrokerConfig config = liveConfig.current();
    var broker =
        new HandlerDependencies(
            config,
            cluster,
            new MetadataBarrier(cluster, !isAlone, workers),
            advertisedEndpoints(),
            replicas,
            coordinators.groups,
            coordinators.transactions,
            clock,
            workers);
    AutoTopicCreation autoTopicCreation = autoTopicCreation();
    ListenerSecurityRegistry security = networkComponents.securityRegistry();

    List<Route<?>> routes = new ArrayList<>();
    routes.addAll(ClusterRoutes.of(broker, interBrokerClient, quorumThreads));
    routes.addAll(ConfigRoutes.of(broker, liveConfig, security));
    routes.addAll(FetchRoutes.of(broker, networkComponents.topicMetrics()));
    routes.addAll(
        GroupRoutes.of(broker, autoTopicCreation, coordinators.verifier, coordinators.shares));
    routes.addAll(ProduceRoutes.of(broker, coordinators.producerIds, coordinators.verifier));
    routes.addAll(SecurityRoutes.of(broker, authorizer, security.bootstrapPasswords()));
    routes.addAll(
        new ShareRoutes(
                coordinators.shares, broker.advertisedEndpoints(), networkComponents.topicMetrics())
            .all(broker.barrier()));
    routes.addAll(StorageRoutes.of(broker, alterLogDirs));
    routes.addAll(TopicRoutes.of(broker, autoTopicCreation));
    routes.addAll(
        TransactionRoutes.of(
            broker, autoTopicCreation, coordinators.partitionAdder, coordinators.markerWriter));
    routes.add(envelopeRoute);
    return new DispatchTable(
        cluster::snapshot, config.nodeId(), routes, networkComponents.apiOverrides());
  }

  AutoTopicCreation autoTopicCreation() {
    return ComponentConfigs.autoTopicCreation(liveConfig, cluster, limits);
  }
}
