package dev.odradek.server.lab.reset;

import static dev.odradek.protocol.ErrorCode.INVALID_FETCH_SESSION_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Makes a consumer that was open during a reset start again, as its {@code auto.offset.reset} says.
 * Left alone, it would keep its offset, and skip as many of the new topic's records.
 *
 * <ol>
 *   <li>Its first fetch at the old position gets {@code OFFSET_OUT_OF_RANGE}. If it asks first
 *       where its old leader epoch ends, it is told that the epoch is unknown, which has the same
 *       effect.
 *   <li>If it then asks for the latest offset, it gets the end of the seeds. So it misses nothing
 *       that was written between the reset and its next poll.
 *   <li>A commit of the old position is acknowledged and not stored, like one just before the
 *       reset.
 * </ol>
 */
public final class ConsumerRewinder {
  private static final long LATEST = -1;
  private static final int NO_SESSION_EPOCH = -1;

  private final Fetchers fetchers = new Fetchers();
  private volatile Baseline baseline = Baseline.START;

  public Baseline baseline() {
    return baseline;
  }

  public void startFrom(Baseline next) {
    baseline = next;
    fetchers.forgetClosed();
  }

  public Route<?> wrap(Route<?> route, int brokerId, Supplier<ClusterSnapshot> cluster) {
    ApiHandler<Message> handler =
        switch (route.key()) {
          case FETCH ->
              (context, request) ->
                  fetch(route, context, (FetchRequest) request, brokerId, cluster);
          case LIST_OFFSETS ->
              (context, request) ->
                  route
                      .handle(context, request)
                      .thenApply(
                          response ->
                              startAfterSeeds(
                                  context,
                                  (ListOffsetsRequest) request,
                                  (ListOffsetsResponse) response));
          case OFFSET_FOR_LEADER_EPOCH ->
              (context, request) ->
                  route
                      .handle(context, request)
                      .thenApply(
                          response ->
                              hideOldEpochs(
                                  context,
                                  (OffsetForLeaderEpochRequest) request,
                                  (OffsetForLeaderEpochResponse) response));
          case OFFSET_COMMIT, TXN_OFFSET_COMMIT ->
              (context, request) ->
                  baseline.number() == 0
                      ? route.handle(context, request)
                      : new StaleCommits(baseline, fetchers.withClientIdOf(context), cluster.get())
                          .commitTheRest(route, context, request);
          default -> null;
        };
    return handler == null
        ? route
        : new Route<>(
            route.key(),
            (context, request) ->
                context.clientId().equals(InterBrokerClient.CLIENT_ID)
                    ? route.handle(context, request)
                    : handler.handle(context, request));
  }

  private CompletableFuture<? extends Message> fetch(
      Route<?> route,
      RequestContext context,
      FetchRequest request,
      int brokerId,
      Supplier<ClusterSnapshot> cluster) {
    Baseline before = baseline;
    Fetcher fetcher = fetchers.getOrCreate(context, before);
    if (fetcher.advanceTo(before) && request.sessionEpoch() > 0) {
      // An incremental fetch need not name its partitions. After this error the client names all.
      return completedFuture(new FetchResponse().errorCode(INVALID_FETCH_SESSION_EPOCH));
    }
    Set<TopicPartition> stale = new HashSet<>();
    for (FetchTopic topic : request.topics()) {
      String name = fetcher.nameOf(topic.topic(), topic.topicId(), cluster.get());
      for (FetchPartition each : topic.partitions()) {
        var partition = new TopicPartition(name, each.partition());
        if (!name.isEmpty()
            && !fetcher.onFetch(
                partition,
                topic.topicId(),
                each.fetchOffset(),
                before,
                leads(brokerId, partition, cluster.get()))) {
          stale.add(partition);
        }
      }
    }
    if (!stale.isEmpty()) {
      request.maxWaitMs(0).sessionEpoch(NO_SESSION_EPOCH);
    }
    return route
        .handle(context, request)
        .thenApply(
            message -> {
              var response = (FetchResponse) message;
              boolean wasReset = baseline.number() != before.number();
              for (FetchableTopicResponse topic : response.responses()) {
                String name = fetcher.nameOf(topic.topic(), topic.topicId(), cluster.get());
                topic.partitions(
                    topic.partitions().stream()
                        .map(
                            each -> {
                              var partition = new TopicPartition(name, each.partitionIndex());
                              if (wasReset) {
                                // This fetch was waiting when the reset began, and some clients
                                // would take the error of a deleted topic badly.
                                return withoutRecords(each, NONE);
                              }
                              if (stale.contains(partition)) {
                                return withoutRecords(each, OFFSET_OUT_OF_RANGE);
                              }
                              fetcher.onFetched(partition, each.highWatermark());
                              return each;
                            })
                        .toList());
              }
              return response;
            });
  }

  private static boolean leads(int brokerId, TopicPartition name, ClusterSnapshot cluster) {
    Topic topic = cluster.topic(name.topic());
    PartitionRegistration partition = topic == null ? null : topic.partition(name.partition());
    return partition == null || partition.leaderAndIsr().leader() == brokerId;
  }

  private static PartitionData withoutRecords(PartitionData served, ErrorCode error) {
    served.releaseRecords();
    return new PartitionData()
        .partitionIndex(served.partitionIndex())
        .errorCode(error)
        .highWatermark(-1);
  }

  private ListOffsetsResponse startAfterSeeds(
      RequestContext context, ListOffsetsRequest request, ListOffsetsResponse response) {
    Baseline current = baseline;
    if (current.number() == 0) {
      return response;
    }
    Set<TopicPartition> askedForLatest = new HashSet<>();
    request
        .topics()
        .forEach(
            topic ->
                topic.partitions().stream()
                    .filter(each -> each.timestamp() == LATEST)
                    .forEach(
                        each ->
                            askedForLatest.add(
                                new TopicPartition(topic.name(), each.partitionIndex()))));
    // Some clients look up offsets on another connection than they fetch on.
    Fetcher own = fetchers.find(context);
    List<Fetcher> senders = own != null ? List.of(own) : fetchers.withClientIdOf(context);
    for (ListOffsetsTopicResponse topic : response.topics()) {
      for (ListOffsetsPartitionResponse each : topic.partitions()) {
        var partition = new TopicPartition(topic.name(), each.partitionIndex());
        if (each.errorCode() != NONE) {
          continue;
        }
        if (senders.stream().anyMatch(sender -> sender.finishRewinding(partition))
            && askedForLatest.contains(partition)) {
          long end = current.seededEnds().getOrDefault(partition, 0L);
          each.offset(end)
              .oldStyleOffsets(each.oldStyleOffsets().isEmpty() ? List.of() : List.of(end));
        } else if (own != null) {
          own.onLookup(partition, each.offset(), current);
        }
      }
    }
    return response;
  }

  private OffsetForLeaderEpochResponse hideOldEpochs(
      RequestContext context,
      OffsetForLeaderEpochRequest request,
      OffsetForLeaderEpochResponse response) {
    Set<TopicPartition> old = new HashSet<>();
    request
        .topics()
        .forEach(
            topic ->
                topic.partitions().stream()
                    .filter(each -> baseline.isOld(each.leaderEpoch()))
                    .forEach(each -> old.add(new TopicPartition(topic.topic(), each.partition()))));
    for (var topic : response.topics()) {
      for (var each : topic.partitions()) {
        var partition = new TopicPartition(topic.topic(), each.partition());
        if (each.errorCode() == NONE && old.contains(partition)) {
          each.leaderEpoch(-1).endOffset(-1);
          fetchers.getOrCreate(context, baseline).startRewinding(partition);
        }
      }
    }
    return response;
  }
}
