package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.ShareCoordinator;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteShareGroupStateRequest;
import dev.odradek.protocol.message.ErrorResponses;
import dev.odradek.protocol.message.InitializeShareGroupStateRequest;
import dev.odradek.protocol.message.ReadShareGroupStateRequest;
import dev.odradek.protocol.message.WriteShareGroupStateRequest;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.RequestContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Serves the {@link ShareStateMessages} of other brokers, which need ClusterAction. */
record ShareStateHandler(ShareCoordinator coordinator, Cluster cluster) {
  CompletableFuture<? extends Message> handle(ApiKey api, RequestContext context, Message message) {
    if (!context.authorizeOnCluster(CLUSTER_ACTION)) {
      return completedFuture(ErrorResponses.of(api, message, CLUSTER_AUTHORIZATION_FAILED));
    }
    if (cluster.snapshot().features().levelOf(FeatureLevels.SHARE) == 0) {
      return completedFuture(ErrorResponses.of(api, message, COORDINATOR_NOT_AVAILABLE));
    }
    context.exemptFromQuotas();
    if (message instanceof ReadShareGroupStateRequest request) {
      var topic = only(request.topics());
      var partition = only(topic.partitions());
      var key = new SharePartitionKey(request.groupId(), topic.topicId(), partition.partition());
      return coordinator
          .read(key, partition.leaderEpoch())
          .thenApply(result -> ShareStateMessages.readResponse(key, result));
    }
    return change(message).thenApply(result -> ErrorResponses.of(api, message, result.error()));
  }

  private CompletableFuture<ShareStateResult> change(Message message) {
    if (message instanceof WriteShareGroupStateRequest request) {
      var topic = only(request.topics());
      var partition = only(topic.partitions());
      return coordinator.write(
          new SharePartitionKey(request.groupId(), topic.topicId(), partition.partition()),
          partition.stateEpoch(),
          partition.leaderEpoch(),
          partition.startOffset(),
          partition.stateBatches().stream()
              .map(
                  each ->
                      StateBatch.of(
                          each.firstOffset(),
                          each.lastOffset(),
                          each.deliveryState(),
                          each.deliveryCount()))
              .toList());
    }
    if (message instanceof InitializeShareGroupStateRequest request) {
      var topic = only(request.topics());
      var partition = only(topic.partitions());
      return coordinator.initialize(
          new SharePartitionKey(request.groupId(), topic.topicId(), partition.partition()),
          partition.startOffset(),
          partition.stateEpoch() > 0);
    }
    var request = (DeleteShareGroupStateRequest) message;
    var topic = only(request.topics());
    return coordinator.delete(
        new SharePartitionKey(
            request.groupId(), topic.topicId(), only(topic.partitions()).partition()));
  }

  private static <T> T only(List<T> items) {
    if (items.size() != 1) {
      throw new MalformedException("a request to a share coordinator is about one partition");
    }
    return items.get(0);
  }
}
