package dev.odradek.server.api.group;

import static dev.odradek.server.config.BrokerConfigKeys.OFFSET_METADATA_MAX_BYTES;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ShareGroupDescribeRequest;
import dev.odradek.protocol.message.StreamsGroupDescribeRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import dev.odradek.server.request.Route;
import java.util.List;

/** The routes of the APIs for consumer groups and their offsets, and of FindCoordinator. */
public final class GroupRoutes {
  private GroupRoutes() {}

  public static List<Route<?>> of(
      HandlerDependencies broker,
      AutoTopicCreation autoTopicCreation,
      AddPartitionsToTxnVerifier verifier,
      ShareService shares) {
    MetadataBarrier barrier = broker.barrier();
    Cluster cluster = broker.cluster();
    GroupCoordinator groups = broker.groups();
    var join = new JoinGroupHandler(groups);
    var heartbeat =
        new ConsumerGroupHeartbeatHandler(
            cluster, groups, broker.config().consumerAssignors(), broker.workers());
    var committer =
        new OffsetCommitter(groups, broker.config().get(OFFSET_METADATA_MAX_BYTES), broker.clock());
    var commit = new OffsetCommitHandler(committer);
    var txnCommit = new TxnOffsetCommitHandler(committer, broker.replicas(), verifier);
    return List.of(
        barrier.always(
            ApiKey.FIND_COORDINATOR,
            new FindCoordinatorHandler(
                cluster,
                groups,
                broker.advertisedEndpoints(),
                autoTopicCreation,
                new LogRateLimiter(broker.clock()))),
        barrier.when(ApiKey.JOIN_GROUP, join::seemsMisdirected, join),
        new Route<>(ApiKey.SYNC_GROUP, new SyncGroupHandler(groups)),
        new Route<>(ApiKey.HEARTBEAT, new HeartbeatHandler(groups)),
        new Route<>(ApiKey.LEAVE_GROUP, new LeaveGroupHandler(groups)),
        barrier.when(ApiKey.CONSUMER_GROUP_HEARTBEAT, heartbeat::seemsMisdirected, heartbeat),
        barrier.always(ApiKey.CONSUMER_GROUP_DESCRIBE, new ConsumerGroupDescribeHandler(groups)),
        barrier.<ShareGroupDescribeRequest>always(
            ApiKey.SHARE_GROUP_DESCRIBE,
            (context, request) -> new ShareGroupDescribeHandler(groups).handle(context, request)),
        barrier.<StreamsGroupHeartbeatRequest>when(
            ApiKey.STREAMS_GROUP_HEARTBEAT,
            request -> request.topology() != null || !groups.coordinates(request.groupId()),
            (context, request) ->
                new StreamsGroupHeartbeatHandler(cluster, groups, autoTopicCreation)
                    .handle(context, request)),
        barrier.<StreamsGroupDescribeRequest>always(
            ApiKey.STREAMS_GROUP_DESCRIBE,
            (context, request) -> new StreamsGroupDescribeHandler(groups).handle(context, request)),
        barrier.when(ApiKey.OFFSET_COMMIT, commit::seemsMisdirected, commit),
        barrier.when(ApiKey.TXN_OFFSET_COMMIT, txnCommit::seemsMisdirected, txnCommit),
        barrier.always(ApiKey.OFFSET_FETCH, new OffsetFetchHandler(groups)),
        barrier.always(ApiKey.OFFSET_DELETE, new OffsetDeleteHandler(groups)),
        barrier.always(ApiKey.LIST_GROUPS, new ListGroupsHandler(groups)),
        barrier.always(ApiKey.DESCRIBE_GROUPS, new DescribeGroupsHandler(groups)),
        barrier.always(ApiKey.DELETE_GROUPS, new DeleteGroupsHandler(groups, shares)));
  }
}
