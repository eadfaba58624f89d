package dev.odradek.server.api.storage;

import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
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

/** DeleteRecords, v0-2. It answers once the new start is on disk. */
public record DeleteRecordsHandler(ReplicaManager replicas, Executor workers)
    implements ApiHandler<DeleteRecordsRequest> {
  private static final long HIGH_WATERMARK = -1;

  @Override
  public CompletableFuture<DeleteRecordsResponse> handle(
      Caller caller, DeleteRecordsRequest request) {
    return CompletableFuture.supplyAsync(
        () ->
            new DeleteRecordsResponse()
                .topics(request.topics().stream().map(this::delete).toList()),
        workers);
  }

  private DeleteRecordsTopicResult delete(DeleteRecordsTopic topic) {
    return new DeleteRecordsTopicResult()
        .name(topic.name())
        .partitions(topic.partitions().stream().map(asked -> delete(topic.name(), asked)).toList());
  }

  private DeleteRecordsPartitionResult delete(String topic, DeleteRecordsPartition asked) {
    var result =
        new DeleteRecordsPartitionResult().partitionIndex(asked.partitionIndex()).lowWatermark(-1);
    var name = new TopicPartition(topic, asked.partitionIndex());
    Partition partition = replicas.find(name);
    if (partition == null) {
      return result.errorCode(replicas.whyAbsent(name));
    }
    if (Topic.isInternal(topic)) {
      return result.errorCode(INVALID_TOPIC_EXCEPTION);
    }
    ErrorCode error =
        partition.deleteRecordsBefore(
            asked.offset() == HIGH_WATERMARK
                ? partition.log().view().highWatermark()
                : asked.offset());
    return error == NONE
        ? result.lowWatermark(partition.log().view().startOffset())
        : result.errorCode(error);
  }
}
