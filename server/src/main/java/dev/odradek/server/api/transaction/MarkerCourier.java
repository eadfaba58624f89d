package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.coordinator.MarkerPost;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarkerTopic;
import dev.odradek.protocol.message.WriteTxnMarkersResponse;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import dev.odradek.protocol.record.Marker;
import dev.odradek.server.api.PeerCalls;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Takes markers to the leaders of their partitions, this broker among them. */
public record MarkerCourier(Cluster cluster, WriteTxnMarkersHandler local, PeerCalls peers)
    implements MarkerPost {
  private static final int UNKNOWN_PARTITION = -2;

  @Override
  public CompletableFuture<Set<TopicPartition>> deliver(
      Marker marker, Set<TopicPartition> partitions) {
    ClusterSnapshot snapshot = local.replicas().snapshot();
    List<CompletableFuture<List<TopicPartition>>> deliveries = new ArrayList<>();
    partitions.stream()
        .collect(groupingBy(partition -> leaderOf(partition, snapshot)))
        .forEach(
            (leader, led) ->
                deliveries.add(
                    (leader == UNKNOWN_PARTITION ? deletedAmong(led) : send(leader, marker, led))
                        .exceptionally(failure -> List.of())));
    return Futures.all(deliveries)
        .thenApply(
            done -> {
              Set<TopicPartition> left = new LinkedHashSet<>(partitions);
              done.forEach(each -> each.forEach(left::remove));
              return left;
            });
  }

  private static int leaderOf(TopicPartition partition, ClusterSnapshot snapshot) {
    Placement placement = snapshot.partition(partition.topic(), partition.partition());
    if (placement != null) {
      return placement.leadership().leader();
    }
    return snapshot.flaws().containsKey(partition.topic())
        ? Leadership.NO_LEADER
        : UNKNOWN_PARTITION;
  }

  /**
   * Only the latest snapshot counts, as a broker that is behind would leave a new topic without its
   * marker.
   */
  private CompletableFuture<List<TopicPartition>> deletedAmong(List<TopicPartition> partitions) {
    return cluster
        .latest()
        .thenApply(
            snapshot ->
                partitions.stream()
                    .filter(each -> leaderOf(each, snapshot) == UNKNOWN_PARTITION)
                    .toList());
  }

  /** Gives those that no longer need the marker. */
  private CompletableFuture<List<TopicPartition>> send(
      int leader, Marker marker, List<TopicPartition> partitions) {
    var asked =
        new WritableTxnMarker()
            .producerId(marker.producerId())
            .producerEpoch(marker.producerEpoch())
            .transactionResult(marker.commits())
            .coordinatorEpoch(marker.coordinatorEpoch())
            .transactionVersion(
                marker.raisesEpoch() ? WriteTxnMarkersHandler.WITH_EPOCH_PER_TRANSACTION : 0)
            .topics(
                TopicPartition.byTopic(
                    partitions,
                    (topic, indexes) ->
                        new WritableTxnMarkerTopic().name(topic).partitionIndexes(indexes)));
    CompletableFuture<WritableTxnMarkerResult> answer =
        peers.isSelf(leader)
            ? local.serve(asked)
            : peers
                .call(
                    leader,
                    ApiKey.WRITE_TXN_MARKERS,
                    new WriteTxnMarkersRequest().markers(List.of(asked)),
                    WriteTxnMarkersResponse.class)
                .thenApply(response -> response.markers().get(0));
    return answer.thenApply(MarkerCourier::servedIn);
  }

  /** A partition that has gone on to a later epoch has had its marker before. */
  private static List<TopicPartition> servedIn(WritableTxnMarkerResult result) {
    return result.topics().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .filter(
                        each ->
                            each.errorCode() == NONE || each.errorCode() == INVALID_PRODUCER_EPOCH)
                    .map(each -> new TopicPartition(topic.name(), each.partitionIndex())))
        .toList();
  }
}
