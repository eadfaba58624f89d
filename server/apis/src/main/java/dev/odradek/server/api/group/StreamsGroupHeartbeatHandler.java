package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.streams.StreamsHeartbeat;
import dev.odradek.coordinator.streams.StreamsStatus;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.Status;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.Feature;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * StreamsGroupHeartbeat, v0-1, the one request of the Streams rebalance protocol (KIP-1071). v1 can
 * report missing client tags.
 *
 * <p>A heartbeat that finds internal topics missing creates them, and then asks the group again. So
 * the response to a new application's first heartbeat already has its tasks.
 */
record StreamsGroupHeartbeatHandler(
    Cluster cluster, GroupCoordinator groups, AutoTopicCreation autoTopicCreation)
    implements ApiHandler<StreamsGroupHeartbeatRequest> {

  @Override
  public CompletableFuture<StreamsGroupHeartbeatResponse> handle(
      RequestContext context, StreamsGroupHeartbeatRequest request) {
    List<TopicSpec> missing = new ArrayList<>(0);
    StreamsHeartbeat heartbeat;
    try {
      Feature.STREAMS.requireIn(cluster.snapshot().features());
      context.authorizeOrThrow(READ, GROUP, request.groupId());
      heartbeat =
          StreamsHeartbeat.of(
              request,
              context.version(),
              context.clientId(),
              context.connectionInfo().host(),
              missing::addAll);
      if (heartbeat.topology() != null) {
        for (String topic : heartbeat.topology().allTopics().toList()) {
          context.authorizeOrThrow(DESCRIBE, TOPIC, topic);
        }
      }
    } catch (ApiException rejection) {
      return completedFuture(
          new StreamsGroupHeartbeatResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    return submit(context, heartbeat)
        .thenCompose(
            response ->
                response.errorCode() != NONE || missing.isEmpty()
                    ? completedFuture(response)
                    : completedFuture(missing)
                        .thenComposeAsync(
                            new StreamsTopicCreator(autoTopicCreation, context)::create,
                            context.eventLoop())
                        .thenCompose(
                            failures ->
                                failures.isEmpty()
                                    ? askAgain(context, heartbeat, response)
                                    : completedFuture(withFailures(response, failures))));
  }

  private CompletableFuture<StreamsGroupHeartbeatResponse> submit(
      RequestContext context, StreamsHeartbeat heartbeat) {
    return groups.submit(
        heartbeat.request().groupId(),
        GroupClients.of(context),
        error -> new StreamsGroupHeartbeatResponse().errorCode(error),
        (group, pending, operation) -> group.protocols().heartbeat(heartbeat, pending, operation));
  }

  private CompletableFuture<StreamsGroupHeartbeatResponse> askAgain(
      RequestContext context, StreamsHeartbeat heartbeat, StreamsGroupHeartbeatResponse first) {
    return submit(context, heartbeat.next(first.memberEpoch()))
        .thenApply(
            second -> {
              if (second.errorCode() != NONE) {
                return second;
              }
              if (statusesOf(second).stream()
                  .anyMatch(StreamsStatus.MISSING_INTERNAL_TOPICS::matches)) {
                second.heartbeatIntervalMs(
                    Math.min(
                        second.heartbeatIntervalMs(), GroupContext.SHORT_HEARTBEAT_INTERVAL_MS));
              }
              // The member never sees the first response, whose tasks the second takes as known.
              return second.activeTasks() != null
                  ? second
                  : second
                      .activeTasks(first.activeTasks())
                      .standbyTasks(first.standbyTasks())
                      .warmupTasks(first.warmupTasks());
            });
  }

  private static StreamsGroupHeartbeatResponse withFailures(
      StreamsGroupHeartbeatResponse response, List<String> failures) {
    Status explained =
        StreamsStatus.MISSING_INTERNAL_TOPICS.withDetail(
            "These internal topics could not be created: " + StreamsStatus.listOf(failures) + ".");
    return response.status(
        statusesOf(response).stream()
            .map(
                status ->
                    StreamsStatus.MISSING_INTERNAL_TOPICS.matches(status) ? explained : status)
            .toList());
  }

  private static List<Status> statusesOf(StreamsGroupHeartbeatResponse response) {
    return requireNonNullElse(response.status(), List.of());
  }
}
