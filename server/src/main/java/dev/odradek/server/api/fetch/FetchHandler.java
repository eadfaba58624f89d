package dev.odradek.server.api.fetch;

import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.EpochEndOffset;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.Fetch;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.FetchTerms;
import dev.odradek.replica.read.Fetched;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.fetch.FetchSessions.Plan;
import dev.odradek.server.api.fetch.Wanted.WireName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Fetch, v4-18. v7 adds sessions; v9 leader epochs; v12 divergence; v13 names topics by id. */
public record FetchHandler(
    Cluster cluster, ReplicaManager replicas, FetchSessions sessions, int maxBytes, Clock clock)
    implements ApiHandler<FetchRequest> {
  @Override
  public CompletableFuture<FetchResponse> handle(Caller caller, FetchRequest request) {
    boolean hasTopicIds = caller.version() >= 13;
    Plan plan = sessions.plan(request, hasTopicIds);
    if (plan.wanted().isEmpty()) {
      return completedFuture(respond(plan, List.of(), hasTopicIds));
    }
    ClusterSnapshot snapshot = cluster.snapshot();
    List<FetchTarget> targets =
        plan.wanted().stream().map(wanted -> wanted.resolve(snapshot)).toList();
    int replicaId =
        caller.version() >= 15 ? request.replicaState().replicaId() : request.replicaId();
    int limitBytes = Math.min(request.maxBytes(), maxBytes);
    var terms = new FetchTerms(replicaId, request.minBytes(), limitBytes, request.maxWaitMs());
    var fetch = new Fetch(replicas, targets, terms, caller.loop());
    caller.onImpatience(fetch::finishNow);
    return fetch.start(clock).thenApply(results -> respond(plan, results, hasTopicIds));
  }

  private FetchResponse respond(Plan plan, List<Fetched> results, boolean hasTopicIds) {
    FetchSession session = plan.session();
    List<FetchableTopicResponse> topics = new ArrayList<>();
    List<PartitionData> partitions = new ArrayList<>(0);
    WireName last = null;
    for (int i = 0; i < results.size(); i++) {
      WireName key = plan.wanted().get(i).key();
      if (session != null && !session.isNews(key, results.get(i))) {
        continue;
      }
      if (last == null || !key.hasTopicOf(last)) {
        partitions = new ArrayList<>();
        topics.add(
            new FetchableTopicResponse()
                .topic(key.topic())
                .topicId(key.topicId())
                .partitions(partitions));
      }
      partitions.add(describe(key, results.get(i), hasTopicIds));
      last = key;
    }
    return new FetchResponse()
        .errorCode(plan.error())
        .sessionId(session == null ? 0 : session.id())
        .responses(topics);
  }

  private PartitionData describe(WireName key, Fetched fetched, boolean hasTopicIds) {
    boolean isUnknownId =
        fetched.error() == UNKNOWN_TOPIC_OR_PARTITION
            && hasTopicIds
            && cluster.snapshot().topic(key.topicId()) == null;
    var data =
        new PartitionData()
            .partitionIndex(key.partition())
            .errorCode(isUnknownId ? UNKNOWN_TOPIC_ID : fetched.error())
            .highWatermark(fetched.highWatermark())
            .lastStableOffset(fetched.highWatermark())
            .logStartOffset(fetched.startOffset())
            .records(fetched.records());
    EpochEnd divergence = fetched.divergence();
    return divergence == null
        ? data
        : data.divergingEpoch(
            new EpochEndOffset().epoch(divergence.epoch()).endOffset(divergence.endOffset()));
  }
}
