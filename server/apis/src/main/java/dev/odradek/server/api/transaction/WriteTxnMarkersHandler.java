package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import dev.odradek.protocol.message.WriteTxnMarkersResponse;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerPartitionResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerTopicResult;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * WriteTxnMarkers, v0-2, from a transaction coordinator, or from an operator who aborts a hanging
 * transaction. v2 adds the transaction version, which says whether the marker bumps the producer
 * epoch.
 */
record WriteTxnMarkersHandler(TxnMarkerWriter writer)
    implements ApiHandler<WriteTxnMarkersRequest> {
  /** The transaction version whose markers bump the producer epoch. */
  static final byte TRANSACTION_V2 = 2;

  @Override
  public CompletableFuture<WriteTxnMarkersResponse> handle(
      RequestContext context, WriteTxnMarkersRequest request) {
    boolean mayWrite =
        context.isPermittedOnCluster(ALTER) || context.authorizeOnCluster(CLUSTER_ACTION);
    if (mayWrite) {
      context.exemptFromQuotas();
    }
    return Futures.all(
            request.markers().stream()
                .map(
                    requested ->
                        mayWrite
                            ? write(requested)
                            : collectResults(
                                requested, name -> completedFuture(CLUSTER_AUTHORIZATION_FAILED)))
                .toList())
        .thenApply(results -> new WriteTxnMarkersResponse().markers(results));
  }

  private CompletableFuture<WritableTxnMarkerResult> write(WritableTxnMarker requested) {
    var marker =
        new TxnMarker(
            requested.producerId(),
            requested.producerEpoch(),
            requested.transactionResult(),
            requested.coordinatorEpoch(),
            requested.transactionVersion() >= TRANSACTION_V2);
    return collectResults(requested, name -> writer.write(marker, name));
  }

  private static CompletableFuture<WritableTxnMarkerResult> collectResults(
      WritableTxnMarker requested, Function<TopicPartition, CompletableFuture<ErrorCode>> errorOf) {
    return Futures.all(
            requested.topics().stream()
                .map(topic -> collectResults(topic.name(), topic.partitionIndexes(), errorOf))
                .toList())
        .thenApply(
            topics ->
                new WritableTxnMarkerResult().producerId(requested.producerId()).topics(topics));
  }

  private static CompletableFuture<WritableTxnMarkerTopicResult> collectResults(
      String topic,
      List<Integer> indexes,
      Function<TopicPartition, CompletableFuture<ErrorCode>> errorOf) {
    List<CompletableFuture<WritableTxnMarkerPartitionResult>> results = new ArrayList<>();
    for (int index : indexes) {
      results.add(
          errorOf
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
}
