package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.log.Appended;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import dev.odradek.protocol.message.WriteTxnMarkersResponse;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerPartitionResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerTopicResult;
import dev.odradek.protocol.record.Marker;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * WriteTxnMarkers, v0-2, from a coordinator or an operator. v2 says whether the epoch was raised.
 */
public record WriteTxnMarkersHandler(ReplicaManager replicas, GroupCoordinator groups)
    implements ApiHandler<WriteTxnMarkersRequest> {
  static final byte WITH_EPOCH_PER_TRANSACTION = 2;

  /** A coordinator then sends the marker again. */
  static final long TIMEOUT_MS = 15_000;

  @Override
  public CompletableFuture<WriteTxnMarkersResponse> handle(
      Caller caller, WriteTxnMarkersRequest request) {
    boolean mayWrite = caller.hasOnCluster(ALTER) || caller.mayOnCluster(CLUSTER_ACTION);
    if (mayWrite) {
      caller.waiveQuotas();
    }
    return Futures.all(
            request.markers().stream()
                .map(
                    asked ->
                        mayWrite
                            ? serve(asked)
                            : answer(asked, name -> completedFuture(CLUSTER_AUTHORIZATION_FAILED)))
                .toList())
        .thenApply(results -> new WriteTxnMarkersResponse().markers(results));
  }

  CompletableFuture<WritableTxnMarkerResult> serve(WritableTxnMarker asked) {
    var marker =
        new Marker(
            asked.producerId(),
            asked.producerEpoch(),
            asked.transactionResult(),
            asked.coordinatorEpoch(),
            asked.transactionVersion() >= WITH_EPOCH_PER_TRANSACTION);
    return answer(asked, name -> write(marker, name));
  }

  private static CompletableFuture<WritableTxnMarkerResult> answer(
      WritableTxnMarker asked, Function<TopicPartition, CompletableFuture<ErrorCode>> outcome) {
    return Futures.all(
            asked.topics().stream()
                .map(topic -> answer(topic.name(), topic.partitionIndexes(), outcome))
                .toList())
        .thenApply(
            topics -> new WritableTxnMarkerResult().producerId(asked.producerId()).topics(topics));
  }

  private static CompletableFuture<WritableTxnMarkerTopicResult> answer(
      String topic,
      List<Integer> indexes,
      Function<TopicPartition, CompletableFuture<ErrorCode>> outcome) {
    List<CompletableFuture<WritableTxnMarkerPartitionResult>> results = new ArrayList<>();
    for (int index : indexes) {
      results.add(
          outcome
              .apply(new TopicPartition(topic, index))
              .thenApply(
                  error ->
                      new WritableTxnMarkerPartitionResult()
                          .partitionIndex(index)
                          .errorCode(error)));
    }
    return Futures.all(results)
        .thenApply(
            partitions -> new WritableTxnMarkerTopicResult().name(topic).partitions(partitions));
  }

  private CompletableFuture<ErrorCode> write(Marker marker, TopicPartition name) {
    Partition partition = replicas.find(name);
    if (partition == null) {
      return completedFuture(replicas.whyAbsent(name));
    }
    if (marker.producerId() < 0 || marker.producerEpoch() < 0) {
      return completedFuture(INVALID_PRODUCER_EPOCH);
    }
    if (name.topic().equals(Topic.CONSUMER_OFFSETS)) {
      return groups.write(name.partition(), marker);
    }
    int leaderEpoch = partition.leaderEpoch();
    Appended appended = partition.append(marker, leaderEpoch);
    return appended.error() != NONE
        ? completedFuture(appended.error())
        : partition.assurance(leaderEpoch, TIMEOUT_MS).whenCommitted(appended.nextOffset());
  }
}
