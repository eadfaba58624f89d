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
import dev.odradek.protocol.ErrorCode;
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
import java.util.stream.IntStream;

/**
 * Sends a transaction's commit or abort marker to the leaders of its partitions. Its counterpart in
 * Kafka is {@code TransactionMarkerChannelManager}.
 *
 * <p>Once the coordinator's decision is replicated, every partition of the transaction must get the
 * marker, or its last stable offset would never advance. One call here is one attempt: it groups
 * the partitions by leader, sends each leader a WriteTxnMarkers request, or writes directly if the
 * leader is this broker, and returns the partitions that still need the marker. There is no queue
 * and no retry here. The coordinator retries with a backoff, and after a failover the new
 * coordinator starts again from the stored decision, so a partition may get a marker twice.
 *
 * <p>Sending a marker again is safe, but omitting one is not. So a partition counts as done in
 * three cases only:
 *
 * <ul>
 *   <li>Its leader reports the marker as replicated.
 *   <li>Its leader already has a later epoch of the producer, which begins only after this
 *       transaction's markers are written.
 *   <li>It no longer exists, according to metadata that is known to be current.
 * </ul>
 *
 * <p>After any other error, a timeout or a lost connection, and while it has no leader, the
 * partition stays for the next attempt.
 */
public record TxnMarkerChannel(
    Cluster cluster, TxnMarkerWriter localWriter, InterBrokerConnectionPool connections)
    implements TxnMarkerSender {
  /** Stands in for the leader of a partition that the snapshot does not have. */
  private static final int UNKNOWN_PARTITION = -2;

  @Override
  public CompletableFuture<Set<TopicPartition>> send(
      TxnMarker marker, Set<TopicPartition> partitions) {
    ClusterSnapshot snapshot = localWriter.replicas().snapshot();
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

  /**
   * A topic whose metadata cannot be read still exists, so its partitions count as having no
   * leader.
   */
  private static int leaderOf(TopicPartition partition, ClusterSnapshot snapshot) {
    PartitionRegistration registration =
        snapshot.partition(partition.topic(), partition.partition());
    if (registration != null) {
      return registration.leaderAndIsr().leader();
    }
    return snapshot.metadataErrors().containsKey(partition.topic())
        ? LeaderAndIsr.NO_LEADER
        : UNKNOWN_PARTITION;
  }

  /**
   * Returns those of the partitions that have been deleted. It reads the latest metadata, because a
   * stale snapshot would take a new topic for a deleted one, and leave it without its marker.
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

  /** Sends the marker to one leader, and completes with the partitions that no longer need it. */
  private CompletableFuture<List<TopicPartition>> sendToLeader(
      int leader, TxnMarker marker, List<TopicPartition> partitions) {
    return connections.isSelf(leader)
        ? writeLocally(marker, partitions)
        : sendRequest(leader, marker, partitions);
  }

  private CompletableFuture<List<TopicPartition>> writeLocally(
      TxnMarker marker, List<TopicPartition> partitions) {
    return Futures.all(partitions.stream().map(each -> localWriter.write(marker, each)).toList())
        .thenApply(
            errors ->
                IntStream.range(0, partitions.size())
                    .filter(i -> hasMarker(errors.get(i)))
                    .mapToObj(partitions::get)
                    .toList());
  }

  private CompletableFuture<List<TopicPartition>> sendRequest(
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
    return connections
        .send(
            leader,
            ApiKey.WRITE_TXN_MARKERS,
            new WriteTxnMarkersRequest().markers(List.of(requested)),
            WriteTxnMarkersResponse.class)
        .thenApply(response -> completedPartitions(response.markers().get(0)));
  }

  private static List<TopicPartition> completedPartitions(WritableTxnMarkerResult result) {
    return result.topics().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .filter(each -> hasMarker(each.errorCode()))
                    .map(each -> new TopicPartition(topic.name(), each.partitionIndex())))
        .toList();
  }

  /** A partition that already has a later producer epoch got the marker in an earlier attempt. */
  private static boolean hasMarker(ErrorCode error) {
    return error == NONE || error == INVALID_PRODUCER_EPOCH;
  }
}
