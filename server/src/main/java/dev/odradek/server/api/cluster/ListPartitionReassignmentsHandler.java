package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** ListPartitionReassignments, v0. */
public record ListPartitionReassignmentsHandler(Cluster cluster)
    implements ApiHandler<ListPartitionReassignmentsRequest> {
  @Override
  public CompletableFuture<ListPartitionReassignmentsResponse> handle(
      Caller caller, ListPartitionReassignmentsRequest request) {
    if (!caller.mayOnCluster(DESCRIBE)) {
      return completedFuture(
          new ListPartitionReassignmentsResponse()
              .errorCode(CLUSTER_AUTHORIZATION_FAILED)
              .errorMessage(null));
    }
    var named = request.topics();
    Set<TopicPartition> asked = new HashSet<>();
    if (named != null) {
      named.forEach(
          topic ->
              topic
                  .partitionIndexes()
                  .forEach(index -> asked.add(new TopicPartition(topic.name(), index))));
    }
    List<OngoingTopicReassignment> topics = new ArrayList<>();
    for (Topic topic : cluster.snapshot().topics().values()) {
      List<OngoingPartitionReassignment> moving =
          topic.partitions().stream()
              .filter(
                  each ->
                      each.isMoving()
                          && (named == null
                              || asked.contains(new TopicPartition(topic.name(), each.index()))))
              .map(ListPartitionReassignmentsHandler::describe)
              .toList();
      if (!moving.isEmpty()) {
        topics.add(new OngoingTopicReassignment().name(topic.name()).partitions(moving));
      }
    }
    return completedFuture(
        new ListPartitionReassignmentsResponse().errorMessage(null).topics(topics));
  }

  private static OngoingPartitionReassignment describe(Placement partition) {
    return new OngoingPartitionReassignment()
        .partitionIndex(partition.index())
        .replicas(partition.replicas())
        .addingReplicas(partition.adding().stream().filter(partition.target()::contains).toList())
        .removingReplicas(partition.removing());
  }
}
