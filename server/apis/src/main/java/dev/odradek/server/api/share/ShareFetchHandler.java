package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.delivery.Acquisition;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.message.ShareFetchResponse.PartitionData;
import dev.odradek.protocol.wire.Records;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.LeaderHints;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * ShareFetch, v1-2. v2 adds renewal and the acquire mode.
 *
 * <p>It first stores the request's acknowledgements, which may make room in the partitions'
 * windows, and then fetches for the session's partitions.
 */
record ShareFetchHandler(
    ShareDependencies broker,
    ShareSessions sessions,
    AdvertisedEndpoints advertisedEndpoints,
    BrokerTopicMetrics topicMetrics)
    implements ApiHandler<ShareFetchRequest> {
  private static final byte RECORD_LIMIT_MODE = 1;

  @Override
  public CompletableFuture<ShareFetchResponse> handle(
      RequestContext context, ShareFetchRequest request) {
    var acknowledgements = new Acknowledgements(request.isRenewAck());
    Set<PartitionId> named = new LinkedHashSet<>();
    for (ShareFetchRequest.FetchTopic topic : request.topics()) {
      for (ShareFetchRequest.FetchPartition partition : topic.partitions()) {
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
      validate(request, acknowledgements);
      access =
          sessions.begin(
              id,
              request.shareSessionEpoch(),
              context,
              named,
              true,
              PartitionId.allIn(
                  request.forgottenTopicsData(),
                  topic -> topic.topicId(),
                  topic -> topic.partitions()));
    } catch (ApiException rejection) {
      return completedFuture(
          new ShareFetchResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    ShareGroupSettings settings = ShareGroupSettings.of(access.session().id.groupId(), broker);
    return acknowledgements
        .applyIn(access, context, broker)
        .thenCompose(
            acknowledged ->
                fetch(context, request, access, settings, acknowledged)
                    .thenApply(
                        targets ->
                            buildResponse(context, request, acknowledged, targets)
                                .acquisitionLockTimeoutMs(settings.lockDurationMs())));
  }

  private static void validate(ShareFetchRequest request, Acknowledgements acknowledgements)
      throws ApiException {
    if (request.isRenewAck()
        && (request.maxWaitMs() != 0
            || request.minBytes() != 0
            || request.maxBytes() != 0
            || request.maxRecords() != 0)) {
      throw new ApiException(
          INVALID_REQUEST,
          "A fetch with IsRenewAck brings no records, so its wait, its sizes and MaxRecords have to be 0.");
    }
    if (request.shareSessionEpoch() == ShareSessions.OPEN_EPOCH && !acknowledgements.isEmpty()) {
      throw new ApiException(
          INVALID_REQUEST, "The request that opens a share session cannot acknowledge anything.");
    }
  }

  private CompletableFuture<List<DelayedShareFetch.Target>> fetch(
      RequestContext context,
      ShareFetchRequest request,
      ShareSessions.Access access,
      ShareGroupSettings settings,
      Map<PartitionId, AcknowledgeResult> acknowledged) {
    if (request.shareSessionEpoch() == ShareSessions.CLOSE_EPOCH) {
      return sessions.end(access.session()).thenApply(released -> List.of());
    }
    int maxBytes =
        Math.min(
            request.maxBytes(),
            Math.min(
                broker.config().get().get(BrokerConfigKeys.FETCH_MAX_BYTES),
                context.maxFetchBytesByQuota()));
    if (request.isRenewAck() || access.toFetch().isEmpty()) {
      return completedFuture(List.of());
    }
    List<DelayedShareFetch.Target> targets = new ArrayList<>(access.toFetch().size());
    for (SharePartition partition : access.toFetch()) {
      SharePartitionKey key = partition.key();
      AcknowledgeResult stored = acknowledged.get(new PartitionId(key.topicId(), key.partition()));
      targets.add(
          new DelayedShareFetch.Target(
              partition,
              SharePartitionAccess.of(key.topicId(), key.partition(), context, broker),
              stored == null ? AcknowledgeResult.NO_EPOCH : stored.confirmedEpoch()));
    }
    if (maxBytes <= 0 || request.maxRecords() <= 0) {
      return completedFuture(targets);
    }
    var acquisition =
        new Acquisition.Request(
            access.session().holder,
            request.maxRecords(),
            request.shareAcquireMode() == RECORD_LIMIT_MODE,
            request.batchSize());
    var fetch =
        new DelayedShareFetch(
            targets,
            new DelayedShareFetch.Params(
                acquisition, request.minBytes(), maxBytes, request.maxWaitMs()),
            settings,
            () -> sessions.isOpen(access.session()),
            context.eventLoop(),
            broker.clock());
    context.onCompleteEarly(fetch::complete);
    return fetch.start();
  }

  /**
   * A response lists the partitions that have something to say and, at a session's start, all of
   * them.
   */
  private ShareFetchResponse buildResponse(
      RequestContext context,
      ShareFetchRequest request,
      Map<PartitionId, AcknowledgeResult> acknowledged,
      List<DelayedShareFetch.Target> targets) {
    Map<PartitionId, PartitionData> partitions = new LinkedHashMap<>();
    Function<PartitionId, PartitionData> entryOf =
        id ->
            partitions.computeIfAbsent(
                id, key -> new PartitionData().partitionIndex(key.index()).records(Records.EMPTY));
    for (DelayedShareFetch.Target target : targets) {
      SharePartition.Acquired acquired = target.acquired;
      if (target.error != NONE
          || !acquired.batches().isEmpty()
          || request.shareSessionEpoch() == ShareSessions.OPEN_EPOCH) {
        entryOf
            .apply(
                new PartitionId(
                    target.partition.key().topicId(), target.partition.key().partition()))
            .errorCode(target.error)
            .records(acquired.records())
            .acquiredRecords(
                acquired.batches().stream()
                    .map(
                        batch ->
                            new ShareFetchResponse.AcquiredRecords()
                                .firstOffset(batch.first())
                                .lastOffset(batch.last())
                                .deliveryCount((short) batch.deliveryCount()))
                    .toList());
      }
      if (target.replica != null) {
        topicMetrics.recordBytesOut(target.replica.name().topic(), acquired.records().sizeBytes());
      }
    }
    acknowledged.forEach(
        (id, result) ->
            entryOf
                .apply(id)
                .acknowledgeErrorCode(result.error())
                .acknowledgeErrorMessage(result.message()));
    var hints =
        new LeaderHints(
            advertisedEndpoints, broker.replicas().snapshot(), context.connectionInfo());
    partitions.forEach(
        (id, each) -> {
          LeaderAndIsr leader =
              hints.currentLeader(
                  each.errorCode() != NONE ? each.errorCode() : each.acknowledgeErrorCode(),
                  "",
                  id.topicId(),
                  id.index());
          if (leader != null) {
            each.currentLeader().leaderId(leader.leader()).leaderEpoch(leader.leaderEpoch());
          } else if (each.errorCode() == NOT_LEADER_OR_FOLLOWER
              || each.acknowledgeErrorCode() == NOT_LEADER_OR_FOLLOWER) {
            each.currentLeader().leaderId(-1).leaderEpoch(-1);
          }
        });
    return new ShareFetchResponse()
        .responses(
            ShareRequests.byTopic(
                partitions,
                (id, each) ->
                    new ShareFetchResponse.ShareFetchableTopicResponse()
                        .topicId(id)
                        .partitions(each)))
        .nodeEndpoints(
            hints.nodeEndpoints(
                (id, endpoint, rack) ->
                    new ShareFetchResponse.NodeEndpoint()
                        .nodeId(id)
                        .host(endpoint.host())
                        .port(endpoint.port())
                        .rack(rack)));
  }
}
