package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.INVALID_SHARE_SESSION_EPOCH;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.server.api.LeaderHints;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** ShareAcknowledge, v1-2. v2 adds renewal. */
record ShareAcknowledgeHandler(
    ShareDependencies broker, ShareSessions sessions, AdvertisedEndpoints advertisedEndpoints)
    implements ApiHandler<ShareAcknowledgeRequest> {
  @Override
  public CompletableFuture<ShareAcknowledgeResponse> handle(
      RequestContext context, ShareAcknowledgeRequest request) {
    var acknowledgements = new Acknowledgements(request.isRenewAck());
    Set<PartitionId> named = new LinkedHashSet<>();
    for (ShareAcknowledgeRequest.AcknowledgeTopic topic : request.topics()) {
      for (ShareAcknowledgeRequest.AcknowledgePartition partition : topic.partitions()) {
        var id = new PartitionId(topic.topicId(), partition.partitionIndex());
        named.add(id);
        acknowledgements.addAll(
            id,
            partition.acknowledgementBatches().stream()
                .map(
                    batch ->
                        new Acknowledgements.Batch(
                            batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes()))
                .toList());
      }
    }
    ShareSessions.Access access;
    try {
      ShareSession.Id id =
          ShareRequests.sessionIdOf(
              request.groupId(), request.memberId(), context, broker.cluster());
      if (request.shareSessionEpoch() == ShareSessions.OPEN_EPOCH) {
        throw new ApiException(
            INVALID_SHARE_SESSION_EPOCH, "Only a fetch can open a share session.");
      }
      access = sessions.begin(id, request.shareSessionEpoch(), context, named, false, Set.of());
    } catch (ApiException rejection) {
      return completedFuture(
          new ShareAcknowledgeResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    int lockDurationMs =
        ShareGroupSettings.of(access.session().id.groupId(), broker).lockDurationMs();
    return acknowledgements
        .applyIn(access, context, broker)
        .thenCompose(
            results ->
                request.shareSessionEpoch() == ShareSessions.CLOSE_EPOCH
                    ? sessions.end(access.session()).thenApply(released -> results)
                    : completedFuture(results))
        .thenApply(
            results -> buildResponse(context, results).acquisitionLockTimeoutMs(lockDurationMs));
  }

  private ShareAcknowledgeResponse buildResponse(
      RequestContext context, Map<PartitionId, AcknowledgeResult> results) {
    var hints =
        new LeaderHints(
            advertisedEndpoints, broker.replicas().snapshot(), context.connectionInfo());
    Map<PartitionId, ShareAcknowledgeResponse.PartitionData> partitions = new LinkedHashMap<>();
    for (PartitionId id : results.keySet()) {
      AcknowledgeResult result = requireNonNull(results.get(id));
      var partition =
          new ShareAcknowledgeResponse.PartitionData()
              .partitionIndex(id.index())
              .errorCode(result.error())
              .errorMessage(result.message());
      LeaderAndIsr leader = hints.currentLeader(result.error(), "", id.topicId(), id.index());
      if (result.error() == NOT_LEADER_OR_FOLLOWER) {
        partition
            .currentLeader()
            .leaderId(leader == null ? -1 : leader.leader())
            .leaderEpoch(leader == null ? -1 : leader.leaderEpoch());
      }
      partitions.put(id, partition);
    }
    return new ShareAcknowledgeResponse()
        .responses(
            ShareRequests.byTopic(
                partitions,
                (id, each) ->
                    new ShareAcknowledgeResponse.ShareAcknowledgeTopicResponse()
                        .topicId(id)
                        .partitions(each)))
        .nodeEndpoints(
            hints.nodeEndpoints(
                (id, endpoint, rack) ->
                    new ShareAcknowledgeResponse.NodeEndpoint()
                        .nodeId(id)
                        .host(endpoint.host())
                        .port(endpoint.port())
                        .rack(rack)));
  }
}
