package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.ELECTION_NOT_NEEDED;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ElectLeadersRequest;
import dev.odradek.protocol.message.ElectLeadersResponse;
import dev.odradek.protocol.message.ElectLeadersResponse.PartitionResult;
import dev.odradek.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** ElectLeaders, v0-2. v1 adds unclean elections. */
record ElectLeadersHandler(PartitionAdmin admin) implements ApiHandler<ElectLeadersRequest> {
  private static final byte PREFERRED = 0;
  private static final byte UNCLEAN = 1;

  @Override
  public CompletableFuture<ElectLeadersResponse> handle(
      RequestContext context, ElectLeadersRequest request) {
    if (request.electionType() != PREFERRED && request.electionType() != UNCLEAN) {
      return completedFuture(new ElectLeadersResponse().errorCode(INVALID_REQUEST));
    }
    var requestedTopics = request.topicPartitions();
    boolean mayAlter = context.authorizeOnCluster(ALTER);
    Stream<TopicPartition> partitions =
        requestedTopics == null
            ? admin.cluster().snapshot().topics().values().stream()
                .filter(topic -> mayAlter)
                .flatMap(
                    topic ->
                        topic.partitions().stream()
                            .map(each -> new TopicPartition(topic.name(), each.index())))
            : requestedTopics.stream()
                .flatMap(
                    topic ->
                        topic.partitions().stream()
                            .map(index -> new TopicPartition(topic.topic(), index)));
    if (!mayAlter) { // Each partition gets the error too, because v0 has no top-level error code.
      Map<TopicPartition, Optional<ApiException>> rejections = new LinkedHashMap<>();
      partitions.forEach(
          name -> rejections.put(name, Optional.of(ApiException.authorizationFailed(CLUSTER))));
      return completedFuture(describe(rejections, false).errorCode(CLUSTER_AUTHORIZATION_FAILED));
    }
    return admin
        .electLeaders(partitions.distinct().toList(), request.electionType() == UNCLEAN)
        .thenApply(rejections -> describe(rejections, requestedTopics == null));
  }

  /**
   * Builds the response. If the request was for all partitions, those that needed no election are
   * left out.
   */
  private static ElectLeadersResponse describe(
      Map<TopicPartition, Optional<ApiException>> rejections, boolean isForAllPartitions) {
    Map<String, List<PartitionResult>> byTopic = new LinkedHashMap<>();
    rejections.forEach(
        (name, rejection) -> {
          ErrorCode error = rejection.map(ApiException::error).orElse(NONE);
          if (!isForAllPartitions || error != ELECTION_NOT_NEEDED) {
            byTopic
                .computeIfAbsent(name.topic(), topic -> new ArrayList<>())
                .add(
                    new PartitionResult()
                        .partitionId(name.partition())
                        .errorCode(error)
                        .errorMessage(rejection.map(ApiException::getMessage).orElse(null)));
          }
        });
    return new ElectLeadersResponse()
        .replicaElectionResults(
            byTopic.entrySet().stream()
                .map(
                    each ->
                        new ReplicaElectionResult()
                            .topic(each.getKey())
                            .partitionResult(each.getValue()))
                .toList());
  }
}
