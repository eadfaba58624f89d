package dev.odradek.compat.differential;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.message.DescribeProducersRequest;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import java.util.List;

/** Requests that read a log. None of them waits. */
final class ReadSteps {
  private final Cast cast;
  private int sessionId;
  private int sessionEpoch;

  ReadSteps(Cast cast) {
    this.cast = cast;
  }

  Step fetch() {
    String topic = cast.topic();
    var positions =
        cast.partitions().stream()
            .map(
                index ->
                    new FetchRequest.FetchPartition()
                        .partition(index)
                        .fetchOffset(cast.any(0, 0, 0, 1, 2, 3, 5, 8))
                        .currentLeaderEpoch(cast.any(-1, 0))
                        .partitionMaxBytes(cast.any(1, 1 << 20, 1 << 20, 1 << 20)))
            .toList();
    var request =
        new FetchRequest()
            .isolationLevel((byte) cast.dice.nextInt(2))
            .topics(
                List.of(
                    new FetchRequest.FetchTopic()
                        .topic(topic)
                        .topicId(cast.idOf(topic))
                        .partitions(positions)));
    if (sessionId != 0 && cast.oneIn(2)) {
      request.sessionId(sessionId).sessionEpoch(cast.oneIn(5) ? -1 : sessionEpoch);
      if (cast.oneIn(3)) {
        request
            .topics(List.of())
            .forgottenTopicsData(
                List.of(
                    new FetchRequest.ForgottenTopic()
                        .topic(topic)
                        .topicId(cast.idOf(topic))
                        .partitions(cast.partitions())));
      }
    } else if (cast.oneIn(5)) {
      request.sessionId(sessionId).sessionEpoch(0);
    }
    return Step.of(
        request,
        FetchResponse.class,
        reply -> {
          cast.fetchOffsets.clear();
          request.topics().stream()
              .flatMap(each -> each.partitions().stream())
              .forEach(
                  each -> cast.fetchOffsets.merge(each.partition(), each.fetchOffset(), Math::max));
          if (reply.errorCode() == NONE && reply.sessionId() != 0) {
            sessionId = reply.sessionId();
            sessionEpoch = request.sessionEpoch() + 1;
          }
        });
  }

  Step listOffsets() {
    var lookups =
        cast.partitions().stream()
            .map(
                index ->
                    new ListOffsetsRequest.ListOffsetsPartition()
                        .partitionIndex(index)
                        .currentLeaderEpoch(cast.any(-1, 0))
                        .timestamp(
                            cast.oneIn(2)
                                ? Cast.RECORD_TIME_MS + cast.dice.nextInt(12)
                                : cast.any(-1, -1, -2, -2, -3, -4, -5, -6, 0)))
            .toList();
    return Step.of(
        new ListOffsetsRequest()
            .replicaId(-1)
            .timeoutMs(30_000)
            .isolationLevel((byte) cast.dice.nextInt(2))
            .topics(
                List.of(
                    new ListOffsetsRequest.ListOffsetsTopic()
                        .name(cast.topic())
                        .partitions(lookups))));
  }

  Step endOfEpoch() {
    var epochs =
        cast.partitions().stream()
            .map(
                index ->
                    new OffsetForLeaderEpochRequest.OffsetForLeaderPartition()
                        .partition(index)
                        .currentLeaderEpoch(cast.any(-1, 0)))
            .toList();
    return Step.of(
        new OffsetForLeaderEpochRequest()
            .replicaId(-1)
            .topics(
                List.of(
                    new OffsetForLeaderEpochRequest.OffsetForLeaderTopic()
                        .topic(cast.topic())
                        .partitions(epochs))));
  }

  Step describeProducers() {
    return Step.of(
        new DescribeProducersRequest()
            .topics(
                cast.some(
                    () ->
                        new DescribeProducersRequest.TopicRequest()
                            .name(cast.topic())
                            .partitionIndexes(cast.partitions()))));
  }
}
