package dev.odradek.server.api.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.message.ListPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/**
 * ListPartitionReassignments, v0, which {@code kafka-topics.sh --describe} asks. Replicas stay
 * where they were created, so none is ever under way.
 */
public record ListPartitionReassignmentsHandler()
    implements ApiHandler<ListPartitionReassignmentsRequest> {
  @Override
  public CompletableFuture<ListPartitionReassignmentsResponse> handle(
      Caller caller, ListPartitionReassignmentsRequest request) {
    return completedFuture(new ListPartitionReassignmentsResponse().errorMessage(null));
  }
}
