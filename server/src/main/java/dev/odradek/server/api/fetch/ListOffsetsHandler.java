package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.Isolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * ListOffsets, v0-11. v0 answers with a list; v4 adds leader epochs; v7, v8, v9 and v11 each give a
 * meaning to one more negative time.
 */
public record ListOffsetsHandler(ReplicaManager replicas, Executor workers)
    implements ApiHandler<ListOffsetsRequest> {
  private static final int CONSUMER = -1;

  /** The first version that knows the time -1, the time -2, and so on. */
  private static final List<Integer> FIRST_VERSIONS = List.of(0, 0, 7, 8, 9, 11);

  public boolean seemsMisdirected(ListOffsetsRequest request) {
    return request.topics().stream()
        .anyMatch(
            topic ->
                topic.partitions().stream()
                    .anyMatch(
                        asked ->
                            !replicas.leads(
                                new TopicPartition(topic.name(), asked.partitionIndex()))));
  }

  @Override
  public CompletableFuture<ListOffsetsResponse> handle(Caller caller, ListOffsetsRequest request) {
    boolean readsRecords =
        request.topics().stream()
            .flatMap(topic -> topic.partitions().stream())
            .anyMatch(asked -> OffsetLookup.readsRecords(asked.timestamp()));
    return readsRecords
        ? CompletableFuture.supplyAsync(() -> answer(request, caller), workers)
        : completedFuture(answer(request, caller));
  }

  private ListOffsetsResponse answer(ListOffsetsRequest request, Caller caller) {
    int version = caller.version();
    Set<TopicPartition> repeated = repeatedIn(request);
    List<ListOffsetsTopicResponse> topics = new ArrayList<>();
    for (ListOffsetsTopic topic : request.topics()) {
      boolean mayDescribe = caller.may(DESCRIBE, TOPIC, topic.name());
      List<ListOffsetsPartitionResponse> partitions = new ArrayList<>();
      for (ListOffsetsPartition asked : topic.partitions()) {
        var name = new TopicPartition(topic.name(), asked.partitionIndex());
        OffsetLookup found =
            !mayDescribe || repeated.contains(name)
                ? OffsetLookup.nothing(mayDescribe ? INVALID_REQUEST : TOPIC_AUTHORIZATION_FAILED)
                : lookUp(
                    name,
                    asked,
                    version,
                    Isolation.of(request.replicaId() == CONSUMER, request.isolationLevel()));
        partitions.add(describe(asked, found, version));
      }
      topics.add(new ListOffsetsTopicResponse().name(topic.name()).partitions(partitions));
    }
    return new ListOffsetsResponse().topics(topics);
  }

  private static Set<TopicPartition> repeatedIn(ListOffsetsRequest request) {
    Set<TopicPartition> seen = new HashSet<>();
    return request.topics().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .map(asked -> new TopicPartition(topic.name(), asked.partitionIndex())))
        .filter(name -> !seen.add(name))
        .collect(toSet());
  }

  private OffsetLookup lookUp(
      TopicPartition name, ListOffsetsPartition asked, int version, Isolation isolation) {
    long time = asked.timestamp();
    if (time < 0
        && (time < -FIRST_VERSIONS.size() || version < FIRST_VERSIONS.get((int) -time - 1))) {
      return OffsetLookup.nothing(UNSUPPORTED_VERSION);
    }
    Partition partition = replicas.find(name);
    if (partition == null) {
      return OffsetLookup.nothing(replicas.whyAbsent(name));
    }
    OffsetLookup found = OffsetLookup.find(partition, time, asked.currentLeaderEpoch(), isolation);
    // v0 asks where to start reading, and has no way to say that no record is so late.
    return version == 0 && found.error() == NONE && found.offset() < 0
        ? OffsetLookup.find(partition, OffsetLookup.LATEST, Partition.ANY_EPOCH, isolation)
        : found;
  }

  private static ListOffsetsPartitionResponse describe(
      ListOffsetsPartition asked, OffsetLookup found, int version) {
    return new ListOffsetsPartitionResponse()
        .partitionIndex(asked.partitionIndex())
        .errorCode(
            found.error() == OFFSET_NOT_AVAILABLE && version < 5
                ? LEADER_NOT_AVAILABLE
                : found.error())
        .oldStyleOffsets(
            found.offset() >= 0 && asked.maxNumOffsets() > 0 ? List.of(found.offset()) : List.of())
        .offset(found.offset())
        .timestamp(found.timestamp())
        .leaderEpoch(found.leaderEpoch());
  }
}
