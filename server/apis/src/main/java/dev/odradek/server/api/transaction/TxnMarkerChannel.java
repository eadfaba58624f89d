package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.coordinator.TxnMarkerSender;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarkerTopic;
import dev.odradek.protocol.message.WriteTxnMarkersResponse;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Takes markers to the leaders of their partitions, this broker among them. */
public record TxnMarkerChannel(
    Cluster cluster, WriteTxnMarkersHandler local, InterBrokerConnectionPool connections)
    implements TxnMarkerSender {
  private static final int UNKNOWN_PARTITION = -2;

  @Override
  public CompletableFuture<Set<TopicPartition>> send(
      TxnMarker marker, Set<TopicPartition> partitions) {
    ClusterSnapshot snapshot = local.replicas().snapshot();
    List<CompletableFuture<List<TopicPartition>>> sends = new ArrayList<>();
    partitions.stream()
        .collect(groupingBy(partition -> leaderOf(partition, snapshot)))
        .forEach(
            (leader, led) ->
                sends.add(
                    (leader == UNKNOWN_PARTITION
                            ? deletedAmong(led)
                            : sendToLeader(leader, marker, led))
                        .exceptionally(failure -> List.of())));
    return Futures.all(sends)
        .thenApply(
            done -> {
              Set<TopicPartition> remaining = new LinkedHashSet<>(partitions);
              done.forEach(each -> each.forEach(remaining::remove));
              return remaining;
            });
  }

  private static int leaderOf(TopicPartition partition, ClusterSnapshot snapshot) {
    PartitionRegistration partitionRegistration =
        snapshot.partition(partition.topic(), partition.partition());
    if (partitionRegistration != null) {
      return partitionRegistration.leaderAndIsr().leader();
    }
    return snapshot.metadataErrors().containsKey(partition.topic())
        ? LeaderAndIsr.NO_LEADER
        : UNKNOWN_PARTITION;
  }

  /**
   * Only the latest snapshot counts, as a broker that is behind would leave a new topic without its
   * marker.
   */
  private CompletableFuture<List<TopicPartition>> deletedAmong(List<TopicPartition> partitions) {
    return cluster
        .latestSnapshot()
        .thenApply(
            snapshot ->
                partitions.stream()
                    .filter(each -> leaderOf(each, snapshot) == UNKNOWN_PARTITION)
                    .toList());
  }

  /** Gives those that no longer need the marker. */
  private CompletableFuture<List<TopicPartition>> sendToLeader(
      int leader, TxnMarker marker, List<TopicPartition> partitions) {
    var requested =
        new WritableTxnMarker()
            .producerId(marker.producerId())
            .producerEpoch(marker.producerEpoch())
            .transactionResult(marker.isCommit())
            .coordinatorEpoch(marker.coordinatorEpoch())
            .transactionVersion(marker.bumpsEpoch() ? WriteTxnMarkersHandler.TRANSACTION_V2 : 0)
            .topics(
                TopicPartition.byTopic(
                    partitions,
                    (topic, indexes) ->
                        new WritableTxnMarkerTopic().name(topic).partitionIndexes(indexes)));
    CompletableFuture<WritableTxnMarkerResult> result =
        connections.isSelf(leader)
            ? local.serve(requested)
            : connections
                .send(
                    leader,
                    ApiKey.WRITE_TXN_MARKERS,
                    new WriteTxnMarkersRequest().markers(List.of(requested)),
                    WriteTxnMarkersResponse.class)
                .thenApply(response -> response.markers().get(0));
    return result.thenApply(TxnMarkerChannel::completedPartitions);
  }

  /** A partition that has gone on to a later epoch has had its marker before. */
  private static List<TopicPartition> completedPartitions(WritableTxnMarkerResult result) {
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
