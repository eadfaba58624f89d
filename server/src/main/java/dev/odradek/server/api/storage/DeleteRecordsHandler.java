package dev.odradek.server.api.storage;

import static dev.odradek.metadata.access.Operation.DELETE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import dev.odradek.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import dev.odradek.protocol.message.DeleteRecordsResponse;
import dev.odradek.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import dev.odradek.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** DeleteRecords, v0-2. It answers once the new start is on the disk of every in-sync replica. */
public record DeleteRecordsHandler(ReplicaManager replicas, Executor workers)
    implements ApiHandler<DeleteRecordsRequest> {
  private static final long HIGH_WATERMARK = -1;

  @Override
  public CompletableFuture<DeleteRecordsResponse> handle(
      Caller caller, DeleteRecordsRequest request) {
    return completedFuture(request.topics())
        .thenComposeAsync(
            topics ->
                Futures.all(
                    topics.stream()
                        .map(topic -> delete(caller, topic, request.timeoutMs()))
                        .toList()),
            workers)
        .thenApply(results -> new DeleteRecordsResponse().topics(results));
  }

  private CompletableFuture<DeleteRecordsTopicResult> delete(
      Caller caller, DeleteRecordsTopic topic, int timeoutMs) {
    boolean mayDelete = caller.may(DELETE, TOPIC, topic.name());
    return Futures.all(
            topic.partitions().stream()
                .map(
                    asked ->
                        mayDelete
                            ? delete(topic.name(), asked, timeoutMs)
                            : completedFuture(
                                resultFor(asked).errorCode(TOPIC_AUTHORIZATION_FAILED)))
                .toList())
        .thenApply(
            results -> new DeleteRecordsTopicResult().name(topic.name()).partitions(results));
  }

  private static DeleteRecordsPartitionResult resultFor(DeleteRecordsPartition asked) {
    return new DeleteRecordsPartitionResult()
        .partitionIndex(asked.partitionIndex())
        .lowWatermark(-1);
  }

  private CompletableFuture<DeleteRecordsPartitionResult> delete(
      String topic, DeleteRecordsPartition asked, int timeoutMs) {
    DeleteRecordsPartitionResult result = resultFor(asked);
    var name = new TopicPartition(topic, asked.partitionIndex());
    Partition partition = replicas.find(name);
    if (partition == null || Topic.isInternal(topic)) {
      return completedFuture(
          result.errorCode(partition == null ? replicas.whyAbsent(name) : INVALID_TOPIC_EXCEPTION));
    }
    return partition
        .deleteRecordsBefore(
            asked.offset() == HIGH_WATERMARK
                ? partition.log().view().highWatermark()
                : asked.offset(),
            timeoutMs)
        .thenApply(
            error ->
                error == NONE
                    ? result.lowWatermark(partition.log().view().startOffset())
                    : result.errorCode(error));
  }
}
