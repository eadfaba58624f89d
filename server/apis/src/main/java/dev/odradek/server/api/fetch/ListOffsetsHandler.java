package dev.odradek.server.api.fetch;

import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.FetchParams;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * ListOffsets, v0-11. v0 returns a list of offsets; v4 adds leader epochs; v7, v8, v9 and v11 each
 * add a special negative timestamp. A lookup that reads records runs on a worker. Only a debugging
 * tool is served by a follower.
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

  /**
   * As in Kafka, v0 and unauthorized topics are answered entry by entry. Otherwise each topic and
   * partition is answered once, and a topic without partitions not at all.
   */
  private ListOffsetsResponse buildResponse(ListOffsetsRequest request, RequestContext context) {
    int version = context.version();
    List<ListOffsetsTopicResponse> topics = new ArrayList<>();
    Map<String, Map<Integer, ListOffsetsPartitionResponse>> byTopic = new LinkedHashMap<>();
    for (ListOffsetsTopic topic : request.topics()) {
      // A group's coordinator asks for the offsets from which it works out a share group's lag.
      boolean mayDescribe =
          (context.clientId().equals(InterBrokerClient.CLIENT_ID)
                  && context.isPermittedOnCluster(CLUSTER_ACTION))
              || context.authorize(DESCRIBE, TOPIC, topic.name());
      Function<ListOffsetsPartition, ListOffsetsPartitionResponse> answer =
          requested ->
              describe(
                  requested,
                  mayDescribe
                      ? lookUp(request, topic.name(), requested, version)
                      : OffsetLookup.noOffset(TOPIC_AUTHORIZATION_FAILED),
                  version);
      if (!mayDescribe || version == 0) {
        topics.add(describe(topic.name(), topic.partitions().stream().map(answer).toList()));
        continue;
      }
      for (ListOffsetsPartition requested : topic.partitions()) {
        byTopic
            .computeIfAbsent(topic.name(), name -> new LinkedHashMap<>())
            .compute(
                requested.partitionIndex(),
                (index, earlier) ->
                    earlier == null
                        ? answer.apply(requested)
                        : describe(requested, OffsetLookup.noOffset(INVALID_REQUEST), version));
      }
    }
    byTopic.forEach((name, each) -> topics.add(describe(name, List.copyOf(each.values()))));
    return new ListOffsetsResponse().topics(topics);
  }

  private OffsetLookup lookUp(
      ListOffsetsRequest request, String topic, ListOffsetsPartition requested, int version) {
    long timestamp = requested.timestamp();
    if (timestamp < 0
        && (timestamp < -MIN_VERSION_BY_SPECIAL_TIMESTAMP.size()
            || version < MIN_VERSION_BY_SPECIAL_TIMESTAMP.get((int) -timestamp - 1))) {
      return OffsetLookup.noOffset(UNSUPPORTED_VERSION);
    }
    var name = new TopicPartition(topic, requested.partitionIndex());
    Partition partition = replicas.find(name);
    if (partition == null) {
      return OffsetLookup.noOffset(replicas.errorForMissing(name));
    }
    OffsetLookup found = find(request, partition, timestamp, requested.currentLeaderEpoch());
    // v0 cannot say that no record is as late as the timestamp, so it gets the latest offset to
    // start reading from.
    return version == 0 && found.error() == NONE && found.offset() < 0
        ? find(request, partition, OffsetLookup.LATEST, Partition.ANY_EPOCH)
        : found;
  }

  private static OffsetLookup find(
      ListOffsetsRequest request, Partition partition, long timestamp, int clientEpoch) {
    return request.replicaId() == FetchParams.DEBUGGING_REPLICA_ID
        ? OffsetLookup.findInAnyReplica(partition, timestamp, clientEpoch)
        : OffsetLookup.find(
            partition,
            timestamp,
            clientEpoch,
            FetchIsolation.of(
                request.replicaId() == CONSUMER_REPLICA_ID, request.isolationLevel()));
  }

  private static ListOffsetsTopicResponse describe(
      String topic, List<ListOffsetsPartitionResponse> partitions) {
    return new ListOffsetsTopicResponse().name(topic).partitions(partitions);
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
