package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.EpochEndOffset;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.Converter;
import dev.odradek.replica.read.Fetch;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.FetchTerms;
import dev.odradek.replica.read.Fetched;
import dev.odradek.replica.read.Isolation;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.LeaderHints;
import dev.odradek.server.api.fetch.FetchSessions.Plan;
import dev.odradek.server.api.fetch.Wanted.WireName;
import dev.odradek.server.traffic.TopicMeters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Fetch, v0-18. v2 returns message format v1, and v4 batches; v7 adds sessions; v9 leader epochs;
 * v10 zstd; v12 divergence; v13 names topics by id.
 */
public record FetchHandler(
    Cluster cluster,
    ReplicaManager replicas,
    AddressBook addresses,
    FetchSessions sessions,
    OldClientFetches oldClients,
    TopicMeters meters,
    int maxBytes,
    Clock clock)
    implements ApiHandler<FetchRequest> {
  /** A follower just asks again, as holding its fetch would hold up its other partitions. */
  public boolean seemsMisdirected(FetchRequest request) {
    return request.replicaState().replicaId() < 0
        && Wanted.in(request).values().stream()
            .anyMatch(each -> !replicas.leads(each.resolve(cluster.snapshot()).name()));
  }

  @Override
  public CompletableFuture<FetchResponse> handle(Caller caller, FetchRequest request) {
    boolean hasTopicIds = caller.version() >= 13;
    Plan plan = sessions.plan(request, hasTopicIds);
    if (plan.wanted().isEmpty()) {
      return completedFuture(respond(plan, List.of(), List.of(), caller));
    }
    List<Wanted> wanted = OldClientFetches.inFairOrder(plan.wanted(), caller.version());
    ClusterSnapshot snapshot = cluster.snapshot();
    List<FetchTarget> targets = wanted.stream().map(each -> each.resolve(snapshot)).toList();
    int replicaId =
        caller.version() >= 15 ? request.replicaState().replicaId() : request.replicaId();
    boolean isBroker = replicaId >= 0 && caller.mayOnCluster(CLUSTER_ACTION);
    if (isBroker) {
      caller.waiveQuotas();
    }
    int allowanceBytes = isBroker ? maxBytes : Math.min(maxBytes, caller.fetchAllowanceBytes());
    boolean isInDebt = allowanceBytes == 0;
    var terms =
        new FetchTerms(
            replicaId,
            request.replicaState().replicaEpoch(),
            Isolation.of(replicaId < 0, request.isolationLevel()),
            request.minBytes(),
            isInDebt
                ? FetchTerms.NO_RECORDS
                : Math.max(0, Math.min(request.maxBytes(), allowanceBytes)),
            isInDebt ? 0 : request.maxWaitMs(),
            isBroker ? Set.of() : barredAmong(targets, caller, replicaId >= 0));
    var fetch = new Fetch(replicas, targets, terms, caller.loop());
    caller.onImpatience(fetch::finishNow);
    CompletableFuture<List<Fetched>> found = fetch.start(clock);
    if (Converter.mayBeNeeded(caller.version())) {
      found = found.thenCompose(results -> oldClients.convert(caller, targets, terms, results));
    }
    return found.thenApply(
        results -> {
          for (int i = 0; i < results.size() && !isBroker; i++) {
            meters.countOut(targets.get(i).name().topic(), results.get(i).records().sizeBytes());
          }
          return respond(plan, wanted, results, caller);
        });
  }

  /** A topic that was named by an unknown id has no name, and is refused as unknown. */
  private static Set<String> barredAmong(
      List<FetchTarget> targets, Caller caller, boolean isImpostor) {
    Set<String> topics = new HashSet<>();
    targets.forEach(target -> topics.add(target.name().topic()));
    topics.removeIf(topic -> !isImpostor && (topic.isEmpty() || caller.may(READ, TOPIC, topic)));
    return topics;
  }

  /** The results are for {@code served}, and go out in the order in which they were asked for. */
  private FetchResponse respond(
      Plan plan, List<Wanted> served, List<Fetched> results, Caller caller) {
    var hints = new LeaderHints(addresses, replicas.snapshot(), caller.peer());
    int shift = served.isEmpty() ? 0 : served.indexOf(plan.wanted().get(0));
    FetchSession session = plan.session();
    List<FetchableTopicResponse> topics = new ArrayList<>();
    List<PartitionData> partitions = new ArrayList<>(0);
    WireName last = null;
    for (int i = 0; i < results.size(); i++) {
      WireName key = plan.wanted().get(i).key();
      Fetched fetched = results.get((i + shift) % results.size());
      if (session != null && !session.isNews(key, fetched)) {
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
      PartitionData data = describe(key, fetched, caller.version());
      Leadership leader = hints.find(fetched.error(), key.topic(), key.topicId(), key.partition());
      partitions.add(
          leader == null
              ? data
              : data.currentLeader(
                  new FetchResponse.LeaderIdAndEpoch()
                      .leaderId(leader.leader())
                      .leaderEpoch(leader.epoch())));
      last = key;
    }
    return new FetchResponse()
        .errorCode(plan.error())
        .sessionId(session == null ? 0 : session.id())
        .responses(topics)
        .nodeEndpoints(
            hints.brokers(
                (id, at, rack) ->
                    new FetchResponse.NodeEndpoint()
                        .nodeId(id)
                        .host(at.host())
                        .port(at.port())
                        .rack(rack)));
  }

  private PartitionData describe(WireName key, Fetched fetched, int version) {
    ErrorCode error = fetched.error();
    if (error == UNKNOWN_TOPIC_OR_PARTITION
        && version >= 13
        && cluster.snapshot().topic(key.topicId()) == null) {
      error = UNKNOWN_TOPIC_ID;
    } else if (error == KAFKA_STORAGE_ERROR && version < 6) {
      error = NOT_LEADER_OR_FOLLOWER; // The nearest that such a client knows, and retries.
    }
    var data =
        new PartitionData()
            .partitionIndex(key.partition())
            .errorCode(error)
            .highWatermark(fetched.highWatermark())
            .lastStableOffset(fetched.stableOffset())
            .logStartOffset(fetched.startOffset())
            .abortedTransactions(
                fetched.aborts().stream()
                    .map(
                        abort ->
                            new FetchResponse.AbortedTransaction()
                                .producerId(abort.producerId())
                                .firstOffset(abort.firstOffset()))
                    .toList())
            .records(fetched.records());
    EpochEnd divergence = fetched.divergence();
    return divergence == null
        ? data
        : data.divergingEpoch(
            new EpochEndOffset().epoch(divergence.epoch()).endOffset(divergence.endOffset()));
  }
}
