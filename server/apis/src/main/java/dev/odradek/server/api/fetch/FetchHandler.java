package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.EpochEndOffset;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.DelayedFetch;
import dev.odradek.replica.read.DownConverter;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.FetchParams;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.LogReadResult;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.LeaderHints;
import dev.odradek.server.api.fetch.FetchSessionCache.FetchContext;
import dev.odradek.server.api.fetch.RequestedPartition.PartitionKey;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Fetch, v0-18, from consumers and followers. v2 returns message format v1, and v4 record batches;
 * v7 adds sessions; v9 leader epochs; v10 zstd; v12 the diverging epoch; v13 names topics by id.
 *
 * <p>{@link FetchSessionCache} says which partitions to read, and {@link DelayedFetch} reads them,
 * waiting for records if need be. A follower needs ClusterAction and is exempt from quotas. A
 * consumer needs Read on each topic, and while it is over its quota it gets an immediate response
 * with no records.
 */
record FetchHandler(
    Cluster cluster,
    ReplicaManager replicas,
    AdvertisedEndpoints advertisedEndpoints,
    FetchSessionCache sessions,
    OffsetResetGuard resetGuard,
    OldClientFetches oldClients,
    BrokerTopicMetrics topicMetrics,
    int maxBytes,
    Clock clock)
    implements ApiHandler<FetchRequest> {
  /**
   * Returns true if a consumer fetches a partition that this broker does not lead, which may mean
   * that our metadata is stale. A follower's fetch never waits for metadata: that would hold up its
   * other partitions, and it retries anyway.
   */
  boolean seemsMisdirected(FetchRequest request) {
    return request.replicaState().replicaId() < 0
        && RequestedPartition.allIn(request).values().stream()
            .anyMatch(each -> !replicas.leads(each.resolve(cluster.snapshot()).name()));
  }

  @Override
  public CompletableFuture<FetchResponse> handle(RequestContext context, FetchRequest request) {
    boolean hasTopicIds = context.version() >= 13;
    FetchContext fetchContext = sessions.newContext(request, hasTopicIds);
    if (fetchContext.partitions().isEmpty()) {
      return completedFuture(buildResponse(fetchContext, List.of(), List.of(), context));
    }
    List<RequestedPartition> requested =
        OldClientFetches.inFairOrder(fetchContext.partitions(), context.version());
    ClusterSnapshot snapshot = cluster.snapshot();
    List<FetchTarget> targets = requested.stream().map(each -> each.resolve(snapshot)).toList();
    int replicaId =
        context.version() >= 15 ? request.replicaState().replicaId() : request.replicaId();
    boolean isFollower = replicaId >= 0 && context.authorizeOnCluster(CLUSTER_ACTION);
    if (isFollower) {
      context.exemptFromQuotas();
    }
    int quotaBytes = isFollower ? maxBytes : Math.min(maxBytes, context.maxFetchBytesByQuota());
    boolean isThrottled = quotaBytes == 0;
    var params =
        new FetchParams(
            replicaId,
            request.replicaState().replicaEpoch(),
            FetchIsolation.of(replicaId < 0, request.isolationLevel()),
            request.minBytes(),
            isThrottled
                ? FetchParams.NO_RECORDS
                : Math.max(0, Math.min(request.maxBytes(), quotaBytes)),
            isThrottled ? 0 : request.maxWaitMs(),
            isFollower ? Set.of() : unauthorizedTopics(targets, context, replicaId >= 0));
    var fetch = new DelayedFetch(replicas, targets, params, context.eventLoop());
    context.onCompleteEarly(fetch::forceComplete);
    CompletableFuture<List<LogReadResult>> pendingResults = fetch.start(clock);
    if (!isFollower) {
      pendingResults =
          pendingResults.thenCompose(
              results -> resetGuard.check(targets, results, context.eventLoop()));
    }
    if (DownConverter.mayBeNeeded(context.version())) {
      pendingResults =
          pendingResults.thenCompose(
              results -> oldClients.convert(context, targets, params, results));
    }
    return pendingResults.thenApply(
        results -> {
          for (int i = 0; i < results.size() && !isFollower; i++) {
            topicMetrics.recordBytesOut(
                targets.get(i).name().topic(), results.get(i).records().sizeBytes());
          }
          return buildResponse(fetchContext, requested, results, context);
        });
  }

  /**
   * Returns the topics that the client may not read. A topic with an unknown id has an empty name
   * and is left out, so that it fails as unknown.
   */
  private static Set<String> unauthorizedTopics(
      List<FetchTarget> targets, RequestContext context, boolean isUnauthorizedFollower) {
    Set<String> topics = new HashSet<>();
    targets.forEach(target -> topics.add(target.name().topic()));
    topics.removeIf(
        topic ->
            !isUnauthorizedFollower && (topic.isEmpty() || context.authorize(READ, TOPIC, topic)));
    return topics;
  }

  /**
   * Builds the response, with the partitions in the order of the request or the session. {@code
   * results} is in {@code readOrder}, which for old clients is a rotation of that order.
   */
  private FetchResponse buildResponse(
      FetchContext fetchContext,
      List<RequestedPartition> readOrder,
      List<LogReadResult> results,
      RequestContext context) {
    var hints = new LeaderHints(advertisedEndpoints, replicas.snapshot(), context.connectionInfo());
    int rotation = readOrder.isEmpty() ? 0 : readOrder.indexOf(fetchContext.partitions().get(0));
    FetchSession session = fetchContext.session();
    List<FetchableTopicResponse> topics = new ArrayList<>();
    List<PartitionData> partitions = new ArrayList<>(0);
    PartitionKey previous = null;
    for (int i = 0; i < results.size(); i++) {
      PartitionKey key = fetchContext.partitions().get(i).key();
      LogReadResult result = results.get((i + rotation) % results.size());
      if (session != null && !session.updateAndCheckIfChanged(key, result)) {
        continue;
      }
      if (previous == null || !key.hasSameTopicAs(previous)) {
        partitions = new ArrayList<>();
        topics.add(
            new FetchableTopicResponse()
                .topic(key.topic())
                .topicId(key.topicId())
                .partitions(partitions));
      }
      PartitionData data = describe(key, result, context.version());
      LeaderAndIsr leader =
          hints.currentLeader(result.error(), key.topic(), key.topicId(), key.partition());
      partitions.add(
          leader == null
              ? data
              : data.currentLeader(
                  new FetchResponse.LeaderIdAndEpoch()
                      .leaderId(leader.leader())
                      .leaderEpoch(leader.leaderEpoch())));
      previous = key;
    }
    return new FetchResponse()
        .errorCode(fetchContext.error())
        .sessionId(session == null ? 0 : session.id())
        .responses(topics)
        .nodeEndpoints(
            hints.nodeEndpoints(
                (id, endpoint, rack) ->
                    new FetchResponse.NodeEndpoint()
                        .nodeId(id)
                        .host(endpoint.host())
                        .port(endpoint.port())
                        .rack(rack)));
  }

  private PartitionData describe(PartitionKey key, LogReadResult result, int version) {
    ErrorCode error = result.error();
    if (error == UNKNOWN_TOPIC_OR_PARTITION
        && version >= 13
        && cluster.snapshot().topic(key.topicId()) == null) {
      error = UNKNOWN_TOPIC_ID;
    } else if (error == KAFKA_STORAGE_ERROR && version < 6) {
      // Before v6, clients do not know the storage error. They retry on this one.
      error = NOT_LEADER_OR_FOLLOWER;
    }
    var data =
        new PartitionData()
            .partitionIndex(key.partition())
            .errorCode(error)
            .highWatermark(result.highWatermark())
            .lastStableOffset(result.lastStableOffset())
            .logStartOffset(result.logStartOffset())
            .abortedTransactions(
                result.abortedTxns().stream()
                    .map(
                        abortedTxn ->
                            new FetchResponse.AbortedTransaction()
                                .producerId(abortedTxn.producerId())
                                .firstOffset(abortedTxn.firstOffset()))
                    .toList())
            .records(result.records());
    LeaderEpochCache.EpochEndOffset divergence = result.divergingEpoch();
    return divergence == null
        ? data
        : data.divergingEpoch(
            new EpochEndOffset().epoch(divergence.epoch()).endOffset(divergence.endOffset()));
  }
}
