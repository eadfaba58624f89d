package dev.odradek.assurance.differential;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.message.DescribeProducersRequest;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import java.util.List;

/** Generates requests that read a log. None of them waits for records. */
final class ReadRequests {
  private final EpisodeContext context;
  private int sessionId;
  private int sessionEpoch;

  ReadRequests(EpisodeContext context) {
    this.context = context;
  }

  GeneratedRequest fetch() {
    String topic = context.topic();
    var positions =
        context.partitions().stream()
            .map(
                index ->
                    new FetchRequest.FetchPartition()
                        .partition(index)
                        .fetchOffset(context.any(0, 0, 0, 1, 2, 3, 5, 8))
                        .currentLeaderEpoch(context.any(-1, 0))
                        .partitionMaxBytes(context.any(1, 1 << 20, 1 << 20, 1 << 20)))
            .toList();
    var request =
        new FetchRequest()
            .isolationLevel((byte) context.random.nextInt(2))
            .topics(
                List.of(
                    new FetchRequest.FetchTopic()
                        .topic(topic)
                        .topicId(context.idOf(topic))
                        .partitions(positions)));
    if (sessionId != 0 && context.oneIn(2)) {
      request.sessionId(sessionId).sessionEpoch(context.oneIn(5) ? -1 : sessionEpoch);
      if (context.oneIn(3)) {
        request
            .topics(List.of())
            .forgottenTopicsData(
                List.of(
                    new FetchRequest.ForgottenTopic()
                        .topic(topic)
                        .topicId(context.idOf(topic))
                        .partitions(context.partitions())));
      }
    } else if (context.oneIn(5)) {
      request.sessionId(sessionId).sessionEpoch(0);
    }
    return GeneratedRequest.of(
        request,
        FetchResponse.class,
        response -> {
          context.fetchOffsets.clear();
          request.topics().stream()
              .flatMap(each -> each.partitions().stream())
              .forEach(
                  each ->
                      context.fetchOffsets.merge(each.partition(), each.fetchOffset(), Math::max));
          if (response.errorCode() == NONE && response.sessionId() != 0) {
            sessionId = response.sessionId();
            sessionEpoch = request.sessionEpoch() + 1;
          }
        });
  }

  GeneratedRequest listOffsets() {
    var lookups =
        context.partitions().stream()
            .map(
                index ->
                    new ListOffsetsRequest.ListOffsetsPartition()
                        .partitionIndex(index)
                        .currentLeaderEpoch(context.any(-1, 0))
                        .timestamp(
                            context.oneIn(2)
                                ? EpisodeContext.RECORD_TIME_MS + context.random.nextInt(12)
                                : context.any(-1, -1, -2, -2, -3, -4, -5, -6, 0)))
            .toList();
    return GeneratedRequest.of(
        new ListOffsetsRequest()
            .replicaId(-1)
            .timeoutMs(30_000)
            .isolationLevel((byte) context.random.nextInt(2))
            .topics(
                List.of(
                    new ListOffsetsRequest.ListOffsetsTopic()
                        .name(context.topic())
                        .partitions(lookups))));
  }

  GeneratedRequest endOfEpoch() {
    var epochs =
        context.partitions().stream()
            .map(
                index ->
                    new OffsetForLeaderEpochRequest.OffsetForLeaderPartition()
                        .partition(index)
                        .currentLeaderEpoch(context.any(-1, 0)))
            .toList();
    return GeneratedRequest.of(
        new OffsetForLeaderEpochRequest()
            .replicaId(-1)
            .topics(
                List.of(
                    new OffsetForLeaderEpochRequest.OffsetForLeaderTopic()
                        .topic(context.topic())
                        .partitions(epochs))));
  }

  GeneratedRequest describeProducers() {
    return GeneratedRequest.of(
        new DescribeProducersRequest()
            .topics(
                context.some(
                    () ->
                        new DescribeProducersRequest.TopicRequest()
                            .name(context.topic())
                            .partitionIndexes(context.partitions()))));
  }
}
