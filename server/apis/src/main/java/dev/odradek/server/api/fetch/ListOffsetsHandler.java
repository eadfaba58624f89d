package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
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
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * ListOffsets, v0-11. v0 returns a list of offsets; v4 adds leader epochs; v7, v8, v9 and v11 each
 * add a special negative timestamp. A lookup that reads records runs on a worker.
 */
record ListOffsetsHandler(ReplicaManager replicas, Executor workers)
    implements ApiHandler<ListOffsetsRequest> {
  private static final int CONSUMER_REPLICA_ID = -1;

  /** The first version that supports the timestamp -1, the timestamp -2, and so on. */
  private static final List<Integer> MIN_VERSION_BY_SPECIAL_TIMESTAMP = List.of(0, 0, 7, 8, 9, 11);

  boolean seemsMisdirected(ListOffsetsRequest request) {
    return request.topics().stream()
        .anyMatch(
            topic ->
                topic.partitions().stream()
                    .anyMatch(
                        requested ->
                            !replicas.leads(
                                new TopicPartition(topic.name(), requested.partitionIndex()))));
  }

  @Override
  public CompletableFuture<ListOffsetsResponse> handle(
      RequestContext context, ListOffsetsRequest request) {
    boolean readsRecords =
        request.topics().stream()
            .flatMap(topic -> topic.partitions().stream())
            .anyMatch(requested -> OffsetLookup.readsRecords(requested.timestamp()));
    return readsRecords
        ? CompletableFuture.supplyAsync(() -> buildResponse(request, context), workers)
        : completedFuture(buildResponse(request, context));
  }

  private ListOffsetsResponse buildResponse(ListOffsetsRequest request, RequestContext context) {
    int version = context.version();
    Set<TopicPartition> duplicates = duplicatesIn(request);
    List<ListOffsetsTopicResponse> topics = new ArrayList<>();
    for (ListOffsetsTopic topic : request.topics()) {
      boolean mayDescribe = context.authorize(DESCRIBE, TOPIC, topic.name());
      List<ListOffsetsPartitionResponse> partitions = new ArrayList<>();
      for (ListOffsetsPartition requested : topic.partitions()) {
        var name = new TopicPartition(topic.name(), requested.partitionIndex());
        OffsetLookup found =
            !mayDescribe || duplicates.contains(name)
                ? OffsetLookup.noOffset(mayDescribe ? INVALID_REQUEST : TOPIC_AUTHORIZATION_FAILED)
                : lookUp(
                    name,
                    requested,
                    version,
                    FetchIsolation.of(
                        request.replicaId() == CONSUMER_REPLICA_ID, request.isolationLevel()));
        partitions.add(describe(requested, found, version));
      }
      topics.add(new ListOffsetsTopicResponse().name(topic.name()).partitions(partitions));
    }
    return new ListOffsetsResponse().topics(topics);
  }

  private static Set<TopicPartition> duplicatesIn(ListOffsetsRequest request) {
    Set<TopicPartition> seen = new HashSet<>();
    return request.topics().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .map(requested -> new TopicPartition(topic.name(), requested.partitionIndex())))
        .filter(name -> !seen.add(name))
        .collect(toSet());
  }

  private OffsetLookup lookUp(
      TopicPartition name, ListOffsetsPartition requested, int version, FetchIsolation isolation) {
    long timestamp = requested.timestamp();
    if (timestamp < 0
        && (timestamp < -MIN_VERSION_BY_SPECIAL_TIMESTAMP.size()
            || version < MIN_VERSION_BY_SPECIAL_TIMESTAMP.get((int) -timestamp - 1))) {
      return OffsetLookup.noOffset(UNSUPPORTED_VERSION);
    }
    Partition partition = replicas.find(name);
    if (partition == null) {
      return OffsetLookup.noOffset(replicas.errorForMissing(name));
    }
    OffsetLookup found =
        OffsetLookup.find(partition, timestamp, requested.currentLeaderEpoch(), isolation);
    // v0 cannot say that no record is as late as the timestamp, so it gets the latest offset to
    // start reading from.
    return version == 0 && found.error() == NONE && found.offset() < 0
        ? OffsetLookup.find(partition, OffsetLookup.LATEST, Partition.ANY_EPOCH, isolation)
        : found;
  }

  private static ListOffsetsPartitionResponse describe(
      ListOffsetsPartition requested, OffsetLookup found, int version) {
    return new ListOffsetsPartitionResponse()
        .partitionIndex(requested.partitionIndex())
        .errorCode(
            found.error() == OFFSET_NOT_AVAILABLE && version < 5
                ? LEADER_NOT_AVAILABLE
                : found.error())
        .oldStyleOffsets(
            found.offset() >= 0 && requested.maxNumOffsets() > 0
                ? List.of(found.offset())
                : List.of())
        .offset(found.offset())
        .timestamp(found.timestamp())
        .leaderEpoch(found.leaderEpoch());
  }
}
