package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse.ReassignablePartitionResponse;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse.ReassignableTopicResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** AlterPartitionReassignments, v0-1. v1 can forbid a change of the replication factor. */
record AlterPartitionReassignmentsHandler(PartitionAdmin admin)
    implements ApiHandler<AlterPartitionReassignmentsRequest> {
  @Override
  public CompletableFuture<AlterPartitionReassignmentsResponse> handle(
      RequestContext context, AlterPartitionReassignmentsRequest request) {
    if (!context.authorizeOnCluster(ALTER)) {
      return completedFuture(
          new AlterPartitionReassignmentsResponse()
              .errorCode(CLUSTER_AUTHORIZATION_FAILED)
              .errorMessage(null));
    }
    Map<TopicPartition, Optional<List<Integer>>> targets = new LinkedHashMap<>();
    for (var topic : request.topics()) {
      topic
          .partitions()
          .forEach(
              each ->
                  targets.put(
                      new TopicPartition(topic.name(), each.partitionIndex()),
                      Optional.ofNullable(each.replicas())));
    }
    return admin
        .reassign(targets, request.allowReplicationFactorChange())
        .thenApply(
            rejections ->
                new AlterPartitionReassignmentsResponse()
                    .allowReplicationFactorChange(request.allowReplicationFactorChange())
                    .errorMessage(null)
                    .responses(describe(rejections)));
  }

  private static List<ReassignableTopicResponse> describe(
      Map<TopicPartition, Optional<ApiException>> rejections) {
    Map<String, List<ReassignablePartitionResponse>> byTopic = new LinkedHashMap<>();
    rejections.forEach(
        (name, rejection) ->
            byTopic
                .computeIfAbsent(name.topic(), topic -> new ArrayList<>())
                .add(
                    new ReassignablePartitionResponse()
                        .partitionIndex(name.partition())
                        .errorCode(rejection.map(ApiException::error).orElse(NONE))
                        .errorMessage(rejection.map(ApiException::getMessage).orElse(null))));
    return byTopic.entrySet().stream()
        .map(
            each -> new ReassignableTopicResponse().name(each.getKey()).partitions(each.getValue()))
        .toList();
  }
}
