package dev.odradek.server.api.topic;

import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.MISMATCHED_ENDPOINT_TYPE;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_ENDPOINT_TYPE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.protocol.message.DescribeClusterRequest;
import dev.odradek.protocol.message.DescribeClusterResponse;
import dev.odradek.protocol.message.DescribeClusterResponse.DescribeClusterBroker;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;

/**
 * DescribeCluster, v0-2. v1 can request the controllers' endpoints, which Odradek does not have.
 */
record DescribeClusterHandler(Cluster cluster, AdvertisedEndpoints advertisedEndpoints)
    implements ApiHandler<DescribeClusterRequest> {
  private static final byte BROKERS = 1;
  private static final byte CONTROLLERS = 2;

  @Override
  public CompletableFuture<DescribeClusterResponse> handle(
      RequestContext context, DescribeClusterRequest request) {
    if (request.endpointType() != BROKERS) {
      return completedFuture(
          new DescribeClusterResponse()
              .errorCode(
                  request.endpointType() == CONTROLLERS
                      ? MISMATCHED_ENDPOINT_TYPE
                      : UNSUPPORTED_ENDPOINT_TYPE)
              .errorMessage("Odradek has only broker endpoints. Use bootstrap.servers."));
    }
    ClusterSnapshot snapshot = cluster.snapshot();
    boolean isControllerReachable =
        advertisedEndpoints.endpointOf(snapshot, snapshot.controllerId(), context.connectionInfo())
            != null;
    return completedFuture(
        new DescribeClusterResponse()
            .clusterId(snapshot.clusterId())
            .controllerId(
                isControllerReachable ? snapshot.controllerId() : advertisedEndpoints.brokerId())
            .clusterAuthorizedOperations(
                context
                    .permissions()
                    .authorizedOperations(
                        CLUSTER,
                        ResourceType.CLUSTER_NAME,
                        request.includeClusterAuthorizedOperations()))
            .brokers(
                advertisedEndpoints.describeReachable(
                    snapshot,
                    context.connectionInfo(),
                    (broker, endpoint) ->
                        new DescribeClusterBroker()
                            .brokerId(broker.id())
                            .host(endpoint.host())
                            .port(endpoint.port())
                            .rack(broker.rack()))));
  }
}
