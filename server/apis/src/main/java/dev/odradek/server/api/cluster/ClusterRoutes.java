package dev.odradek.server.api.cluster;

import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.request.Route;
import java.util.List;
import java.util.concurrent.Executor;

/** The routes of the APIs for leader elections, reassignments, the quorum and features. */
public final class ClusterRoutes {
  private ClusterRoutes() {}

  public static List<Route<?>> of(
      HandlerDependencies broker, InterBrokerClient interBrokerClient, Executor quorumThreads) {
    MetadataBarrier barrier = broker.barrier();
    var admin = new PartitionAdmin(broker.cluster());
    return List.of(
        barrier.always(ApiKey.ELECT_LEADERS, new ElectLeadersHandler(admin)),
        new Route<>(
            ApiKey.ALTER_PARTITION_REASSIGNMENTS, new AlterPartitionReassignmentsHandler(admin)),
        barrier.always(
            ApiKey.LIST_PARTITION_REASSIGNMENTS,
            new ListPartitionReassignmentsHandler(broker.cluster())),
        new Route<>(
            ApiKey.DESCRIBE_QUORUM,
            new DescribeQuorumHandler(broker, interBrokerClient, quorumThreads)),
        new Route<>(ApiKey.UNREGISTER_BROKER, new UnregisterBrokerHandler(broker.cluster())),
        new Route<>(ApiKey.UPDATE_FEATURES, new UpdateFeaturesHandler(broker.cluster())));
  }
}
