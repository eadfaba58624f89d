package dev.odradek.server.lab.reset;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ErrorResponses;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Leaves out of a commit the offsets that its consumer reached before the last reset. Stored, they
 * would make the group skip records of the new topic.
 *
 * @param fetchers the connections on which the commit's sender may have fetched
 */
record StaleCommits(Baseline baseline, List<Fetcher> fetchers, ClusterSnapshot cluster) {
  CompletableFuture<? extends Message> commitTheRest(
      Route<?> route, RequestContext context, Message request) {
    Message acknowledgement = ErrorResponses.of(route.key(), request, NONE);
    boolean isAllStale =
        request instanceof OffsetCommitRequest commit
            ? removeStale(commit)
            : removeStale((TxnOffsetCommitRequest) request);
    return isAllStale ? completedFuture(acknowledgement) : route.handle(context, request);
  }

  private boolean removeStale(OffsetCommitRequest request) {
    boolean hadAny = false;
    for (var topic : request.topics()) {
      hadAny |=
          topic
              .partitions()
              .removeIf(
                  each ->
                      isStale(
                          topic.name(),
                          topic.topicId(),
                          each.partitionIndex(),
                          each.committedOffset(),
                          each.committedLeaderEpoch()));
    }
    return hadAny && request.topics().stream().allMatch(topic -> topic.partitions().isEmpty());
  }

  private boolean removeStale(TxnOffsetCommitRequest request) {
    boolean hadAny = false;
    for (var topic : request.topics()) {
      hadAny |=
          topic
              .partitions()
              .removeIf(
                  each ->
                      isStale(
                          topic.name(),
                          topic.topicId(),
                          each.partitionIndex(),
                          each.committedOffset(),
                          each.committedLeaderEpoch()));
    }
    return hadAny && request.topics().stream().allMatch(topic -> topic.partitions().isEmpty());
  }

  private boolean isStale(String topic, Uuid topicId, int index, long offset, int leaderEpoch) {
    if (leaderEpoch >= 0) {
      return baseline.isOld(leaderEpoch);
    }
    Function<Fetcher, TopicPartition> partition =
        fetcher -> new TopicPartition(fetcher.nameOf(topic, topicId, cluster), index);
    return fetchers.stream()
            .anyMatch(each -> each.hadReached(partition.apply(each), offset, baseline))
        && fetchers.stream()
            .noneMatch(each -> each.hasFetchedSince(partition.apply(each), baseline));
  }
}
