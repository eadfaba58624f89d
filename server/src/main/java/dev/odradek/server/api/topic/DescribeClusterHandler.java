package dev.odradek.server.api.topic;

import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.MISMATCHED_ENDPOINT_TYPE;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_ENDPOINT_TYPE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.message.DescribeClusterRequest;
import dev.odradek.protocol.message.DescribeClusterResponse;
import dev.odradek.protocol.message.DescribeClusterResponse.DescribeClusterBroker;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/** DescribeCluster, v0-2. v1 may ask for controllers, which have no endpoints of their own here. */
public record DescribeClusterHandler(Cluster cluster, AddressBook addresses)
    implements ApiHandler<DescribeClusterRequest> {
  private static final byte BROKERS = 1;
  private static final byte CONTROLLERS = 2;

  @Override
  public CompletableFuture<DescribeClusterResponse> handle(
      Caller caller, DescribeClusterRequest request) {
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
        addresses.locate(snapshot, snapshot.controllerId(), caller.peer()) != null;
    return completedFuture(
        new DescribeClusterResponse()
            .clusterId(snapshot.clusterId())
            .controllerId(isControllerReachable ? snapshot.controllerId() : addresses.brokerId())
            .clusterAuthorizedOperations(
                caller
                    .rights()
                    .bitsOn(
                        CLUSTER,
                        ResourceType.CLUSTER_NAME,
                        request.includeClusterAuthorizedOperations()))
            .brokers(
                addresses.list(
                    snapshot,
                    caller.peer(),
                    (broker, endpoint) ->
                        new DescribeClusterBroker()
                            .brokerId(broker.id())
                            .host(endpoint.host())
                            .port(endpoint.port())
                            .rack(broker.rack()))));
  }
}
