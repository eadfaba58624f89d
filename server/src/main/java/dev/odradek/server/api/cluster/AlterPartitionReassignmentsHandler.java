package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse.ReassignablePartitionResponse;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse.ReassignableTopicResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** AlterPartitionReassignments, v0-1. v1 can forbid a change of the replication factor. */
public record AlterPartitionReassignmentsHandler(PartitionAdmin admin)
    implements ApiHandler<AlterPartitionReassignmentsRequest> {
  @Override
  public CompletableFuture<AlterPartitionReassignmentsResponse> handle(
      Caller caller, AlterPartitionReassignmentsRequest request) {
    if (!caller.mayOnCluster(ALTER)) {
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
        .move(targets, request.allowReplicationFactorChange())
        .thenApply(
            refusals ->
                new AlterPartitionReassignmentsResponse()
                    .allowReplicationFactorChange(request.allowReplicationFactorChange())
                    .errorMessage(null)
                    .responses(describe(refusals)));
  }

  private static List<ReassignableTopicResponse> describe(
      Map<TopicPartition, Optional<Refusal>> refusals) {
    Map<String, List<ReassignablePartitionResponse>> byTopic = new LinkedHashMap<>();
    refusals.forEach(
        (name, refusal) ->
            byTopic
                .computeIfAbsent(name.topic(), topic -> new ArrayList<>())
                .add(
                    new ReassignablePartitionResponse()
                        .partitionIndex(name.partition())
                        .errorCode(refusal.map(Refusal::error).orElse(NONE))
                        .errorMessage(refusal.map(Refusal::getMessage).orElse(null))));
    return byTopic.entrySet().stream()
        .map(
            each -> new ReassignableTopicResponse().name(each.getKey()).partitions(each.getValue()))
        .toList();
  }
}
