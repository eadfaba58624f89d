package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.coordinator.share.ShareHeartbeat;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.Feature;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** ShareGroupHeartbeat, v1. */
record ShareGroupHeartbeatHandler(ShareDependencies broker, ShareStateClient state)
    implements ApiHandler<ShareGroupHeartbeatRequest> {
  @Override
  public CompletableFuture<ShareGroupHeartbeatResponse> handle(
      RequestContext context, ShareGroupHeartbeatRequest request) {
    try {
      validate(context, request);
    } catch (ApiException rejection) {
      return completedFuture(
          new ShareGroupHeartbeatResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    List<PartitionId> added = new ArrayList<>(0);
    var heartbeat =
        new ShareHeartbeat(
            request, context.clientId(), context.connectionInfo().host(), added::addAll);
    return broker
        .groups()
        .<ShareGroupHeartbeatResponse>submit(
            request.groupId(),
            error -> new ShareGroupHeartbeatResponse().errorCode(error),
            (group, pending, operation) -> {
              ShareGroup share = group.asShareGroup();
              if (share == null || !(share.exists() || heartbeat.isJoin())) {
                operation.respond(
                    pending,
                    pending
                        .errorResponse()
                        .apply(GROUP_ID_NOT_FOUND)
                        .errorMessage(ShareGroupOffsets.notFoundMessage(request.groupId(), group)));
              } else {
                share.heartbeat(heartbeat, pending, operation);
              }
            })
        .thenApply(
            response -> {
              if (response.errorCode() == NONE && !added.isEmpty()) {
                broker.workers().execute(() -> startAtZero(request.groupId(), added));
              }
              return response;
            });
  }

  private void validate(RequestContext context, ShareGroupHeartbeatRequest request)
      throws ApiException {
    Feature.SHARE.requireIn(broker.cluster().snapshot().features());
    context.authorizeOrThrow(READ, GROUP, request.groupId());
    List<String> topics = requireNonNullElse(request.subscribedTopicNames(), List.of());
    for (String topic : topics) {
      context.authorizeOrThrow(DESCRIBE, TOPIC, topic);
    }
    ShareRequests.sessionIdOf(
        request.groupId().isBlank() ? "" : request.groupId(),
        request.memberId(),
        context,
        broker.cluster());
    String rack = request.rackId();
    if ((rack != null && rack.isBlank())
        || request.memberEpoch() < ShareHeartbeat.LEAVE_EPOCH
        || (request.memberEpoch() == ShareHeartbeat.JOIN_EPOCH && topics.isEmpty())) {
      throw new ApiException(
          INVALID_REQUEST,
          "A member's epoch is at least -1, its rack is not blank, and a join names its topics.");
    }
    if (request.memberEpoch() >= 0
        && !broker.groups().hasRoomForMember(topics.stream().mapToLong(String::length).sum())) {
      throw new ApiException(
          GROUP_MAX_SIZE_REACHED,
          "The broker has no room for another subscription of this size. Name fewer topics.");
    }
  }

  /**
   * Stores the start of partitions that were added to the group's topics. If that fails, the next
   * heartbeat tries again.
   */
  private void startAtZero(String groupId, List<PartitionId> partitions) {
    Futures.all(
            partitions.stream()
                .map(
                    each ->
                        state.initialize(
                            new SharePartitionKey(groupId, each.topicId(), each.index()), 0, false))
                .toList())
        .thenAccept(
            results -> {
              Set<PartitionId> stored =
                  IntStream.range(0, partitions.size())
                      .filter(i -> results.get(i).error() == NONE)
                      .mapToObj(partitions::get)
                      .collect(toSet());
              broker
                  .groups()
                  .<ErrorCode>submit(
                      groupId,
                      error -> error,
                      (group, pending, operation) -> {
                        if (group.members() instanceof ShareGroup share) {
                          share.store().markInitialized(stored, operation);
                        }
                        operation.respond(pending, NONE);
                      });
            });
  }
}
