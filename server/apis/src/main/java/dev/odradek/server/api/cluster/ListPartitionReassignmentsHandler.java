package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** ListPartitionReassignments, v0. */
record ListPartitionReassignmentsHandler(Cluster cluster)
    implements ApiHandler<ListPartitionReassignmentsRequest> {
  @Override
  public CompletableFuture<ListPartitionReassignmentsResponse> handle(
      RequestContext context, ListPartitionReassignmentsRequest request) {
    if (!context.authorizeOnCluster(DESCRIBE)) {
      return completedFuture(
          new ListPartitionReassignmentsResponse()
              .errorCode(CLUSTER_AUTHORIZATION_FAILED)
              .errorMessage(null));
    }
    var requestedTopics = request.topics();
    Set<TopicPartition> requested = new HashSet<>();
    if (requestedTopics != null) {
      requestedTopics.forEach(
          topic ->
              topic
                  .partitionIndexes()
                  .forEach(index -> requested.add(new TopicPartition(topic.name(), index))));
    }
    List<OngoingTopicReassignment> topics = new ArrayList<>();
    for (Topic topic : cluster.snapshot().topics().values()) {
      List<OngoingPartitionReassignment> ongoing =
          topic.partitions().stream()
              .filter(
                  each ->
                      each.isReassigning()
                          && (requestedTopics == null
                              || requested.contains(
                                  new TopicPartition(topic.name(), each.index()))))
              .map(ListPartitionReassignmentsHandler::describe)
              .toList();
      if (!ongoing.isEmpty()) {
        topics.add(new OngoingTopicReassignment().name(topic.name()).partitions(ongoing));
      }
    }
    return completedFuture(
        new ListPartitionReassignmentsResponse().errorMessage(null).topics(topics));
  }

  private static OngoingPartitionReassignment describe(PartitionRegistration partition) {
    return new OngoingPartitionReassignment()
        .partitionIndex(partition.index())
        .replicas(partition.replicas())
        .addingReplicas(
            partition.addingReplicas().stream()
                .filter(partition.targetReplicas()::contains)
                .toList())
        .removingReplicas(partition.removingReplicas());
  }
}
