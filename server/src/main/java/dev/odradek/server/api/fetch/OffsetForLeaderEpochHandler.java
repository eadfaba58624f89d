package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/** OffsetForLeaderEpoch, v0-4. v1 answers with the epoch found; v2 checks the current one. */
public record OffsetForLeaderEpochHandler(ReplicaManager replicas)
    implements ApiHandler<OffsetForLeaderEpochRequest> {
  @Override
  public CompletableFuture<OffsetForLeaderEpochResponse> handle(
      Caller caller, OffsetForLeaderEpochRequest request) {
    return completedFuture(
        new OffsetForLeaderEpochResponse()
            .topics(request.topics().stream().map(topic -> answer(caller, topic)).toList()));
  }

  private OffsetForLeaderTopicResult answer(Caller caller, OffsetForLeaderTopic topic) {
    boolean mayAsk =
        caller.hasOnCluster(CLUSTER_ACTION) || caller.may(DESCRIBE, TOPIC, topic.topic());
    return new OffsetForLeaderTopicResult()
        .topic(topic.topic())
        .partitions(
            topic.partitions().stream()
                .map(asked -> answer(topic.topic(), asked, mayAsk))
                .toList());
  }

  private EpochEndOffset answer(String topic, OffsetForLeaderPartition asked, boolean mayAsk) {
    var answer = new EpochEndOffset().partition(asked.partition());
    if (!mayAsk) {
      return answer.errorCode(TOPIC_AUTHORIZATION_FAILED);
    }
    var name = new TopicPartition(topic, asked.partition());
    Partition partition = replicas.find(name);
    if (partition == null) {
      return answer.errorCode(replicas.whyAbsent(name));
    }
    ErrorCode error = partition.checkLeader(asked.currentLeaderEpoch());
    if (error != NONE) {
      return answer.errorCode(error);
    }
    EpochEnd end = partition.log().endOfEpoch(asked.leaderEpoch());
    return answer.leaderEpoch(end.epoch()).endOffset(end.endOffset());
  }
}
