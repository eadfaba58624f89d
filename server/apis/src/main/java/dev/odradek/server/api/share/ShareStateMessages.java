package dev.odradek.server.api.share;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.coordinator.delivery.StateWrite;
import dev.odradek.protocol.message.DeleteShareGroupStateRequest;
import dev.odradek.protocol.message.InitializeShareGroupStateRequest;
import dev.odradek.protocol.message.ReadShareGroupStateRequest;
import dev.odradek.protocol.message.ReadShareGroupStateResponse;
import dev.odradek.protocol.message.WriteShareGroupStateRequest;
import java.util.List;

/**
 * The requests between a broker and a share coordinator. They have Kafka's schemas, but each is
 * about one partition, and they are not advertised to clients. An initialization with the state
 * epoch 1 is a reset, and one with 0 is not.
 */
final class ShareStateMessages {
  private ShareStateMessages() {}

  static ReadShareGroupStateRequest readRequest(SharePartitionKey key, int leaderEpoch) {
    var partition =
        new ReadShareGroupStateRequest.PartitionData()
            .partition(key.partition())
            .leaderEpoch(leaderEpoch);
    return new ReadShareGroupStateRequest()
        .groupId(key.groupId())
        .topics(
            List.of(
                new ReadShareGroupStateRequest.ReadStateData()
                    .topicId(key.topicId())
                    .partitions(List.of(partition))));
  }

  static ReadShareGroupStateResponse readResponse(SharePartitionKey key, ShareStateResult result) {
    var partition =
        new ReadShareGroupStateResponse.PartitionResult()
            .partition(key.partition())
            .errorCode(result.error())
            .stateEpoch(result.stateEpoch())
            .startOffset(result.startOffset())
            .stateBatches(
                result.batches().stream()
                    .map(
                        batch ->
                            new ReadShareGroupStateResponse.StateBatch()
                                .firstOffset(batch.first())
                                .lastOffset(batch.last())
                                .deliveryState(batch.state().id())
                                .deliveryCount((short) batch.deliveryCount()))
                    .toList());
    return new ReadShareGroupStateResponse()
        .results(
            List.of(
                new ReadShareGroupStateResponse.ReadStateResult()
                    .topicId(key.topicId())
                    .partitions(List.of(partition))));
  }

  static ShareStateResult resultOf(ReadShareGroupStateResponse response) {
    ReadShareGroupStateResponse.PartitionResult partition =
        response.results().get(0).partitions().get(0);
    return new ShareStateResult(
        partition.errorCode(),
        partition.stateEpoch(),
        partition.startOffset(),
        partition.stateBatches().stream()
            .map(
                each ->
                    StateBatch.of(
                        each.firstOffset(),
                        each.lastOffset(),
                        each.deliveryState(),
                        each.deliveryCount()))
            .toList());
  }

  static WriteShareGroupStateRequest writeRequest(
      SharePartitionKey key, int stateEpoch, int leaderEpoch, StateWrite write) {
    var partition =
        new WriteShareGroupStateRequest.PartitionData()
            .partition(key.partition())
            .stateEpoch(stateEpoch)
            .leaderEpoch(leaderEpoch)
            .startOffset(write.startOffset())
            .stateBatches(
                write.batches().stream()
                    .map(
                        batch ->
                            new WriteShareGroupStateRequest.StateBatch()
                                .firstOffset(batch.first())
                                .lastOffset(batch.last())
                                .deliveryState(batch.state().id())
                                .deliveryCount((short) batch.deliveryCount()))
                    .toList());
    return new WriteShareGroupStateRequest()
        .groupId(key.groupId())
        .topics(
            List.of(
                new WriteShareGroupStateRequest.WriteStateData()
                    .topicId(key.topicId())
                    .partitions(List.of(partition))));
  }

  static InitializeShareGroupStateRequest initializeRequest(
      SharePartitionKey key, long startOffset, boolean isReset) {
    var partition =
        new InitializeShareGroupStateRequest.PartitionData()
            .partition(key.partition())
            .stateEpoch(isReset ? 1 : 0)
            .startOffset(startOffset);
    return new InitializeShareGroupStateRequest()
        .groupId(key.groupId())
        .topics(
            List.of(
                new InitializeShareGroupStateRequest.InitializeStateData()
                    .topicId(key.topicId())
                    .partitions(List.of(partition))));
  }

  static DeleteShareGroupStateRequest deleteRequest(SharePartitionKey key) {
    var partition = new DeleteShareGroupStateRequest.PartitionData().partition(key.partition());
    return new DeleteShareGroupStateRequest()
        .groupId(key.groupId())
        .topics(
            List.of(
                new DeleteShareGroupStateRequest.DeleteStateData()
                    .topicId(key.topicId())
                    .partitions(List.of(partition))));
  }
}
