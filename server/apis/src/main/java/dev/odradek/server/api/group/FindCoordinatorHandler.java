package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.FindCoordinatorResponse.Coordinator;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * FindCoordinator, v0-6. v1 adds the key type; v4 takes many keys. The first request creates the
 * coordinator's internal topic.
 */
record FindCoordinatorHandler(
    Cluster cluster,
    GroupCoordinator groups,
    AdvertisedEndpoints advertisedEndpoints,
    AutoTopicCreation autoTopicCreation,
    LogRateLimiter warnings)
    implements ApiHandler<FindCoordinatorRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(FindCoordinatorHandler.class);

  /** The coordinator's internal topic for each key type: 0 is a group, and 1 a transactional id. */
  private static final List<String> TOPIC_BY_KEY_TYPE =
      List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE);

  @Override
  public CompletableFuture<FindCoordinatorResponse> handle(
      RequestContext context, FindCoordinatorRequest request) {
    if (request.keyType() < 0 || request.keyType() >= TOPIC_BY_KEY_TYPE.size()) {
      return completedFuture(
          buildResponse(
              context,
              request,
              key ->
                  errorResult(
                      INVALID_REQUEST,
                      "The key is a group's id or a transactional id. Only brokers talk to a share coordinator.")));
    }
    String topic = TOPIC_BY_KEY_TYPE.get(request.keyType());
    ResourceType type = request.keyType() == 0 ? GROUP : TRANSACTIONAL_ID;
    List<String> keys = context.version() >= 4 ? request.coordinatorKeys() : List.of(request.key());
    // A consumer looks up one group, so a request for several comes from an admin client.
    boolean mayBeFromMember = type == GROUP && keys.size() == 1;
    Set<String> authorizedKeys =
        keys.stream().filter(key -> context.authorize(DESCRIBE, type, key)).collect(toSet());
    ApiException denial = ApiException.authorizationFailed(type);
    return (authorizedKeys.isEmpty()
            ? completedFuture(Optional.<String>empty())
            : autoTopicCreation.ensureExists(topic))
        .thenApply(reason -> logIfStillAbsent(topic, reason))
        .thenApply(reason -> reason.orElse("Its partition of " + topic + " has no leader yet."))
        .thenApply(
            unavailableReason ->
                buildResponse(
                    context,
                    request,
                    key ->
                        authorizedKeys.contains(key)
                            ? locate(topic, key, mayBeFromMember, context, unavailableReason)
                            : errorResult(denial.error(), denial.getMessage())));
  }

  /** Clients retry in silence, so only the broker's log can tell the user why they hang. */
  private Optional<String> logIfStillAbsent(String topic, Optional<String> reason) {
    if (reason.isPresent() && cluster.snapshot().topic(topic) == null && warnings.tryAcquire()) {
      LOG.warn(
          "{} cannot be created, so its clients wait. {} If brokers are missing, start them or lower {}.replication.factor.",
          topic,
          reason.get(),
          topic.equals(Topic.CONSUMER_OFFSETS) ? "offsets.topic" : "transaction.state.log");
    }
    return reason;
  }

  private Coordinator locate(
      String topicName,
      String key,
      boolean mayBeFromMember,
      RequestContext context,
      String unavailableReason) {
    ClusterSnapshot snapshot = cluster.snapshot();
    Topic topic = snapshot.topic(topicName);
    int leader =
        topic == null ? LeaderAndIsr.NO_LEADER : topic.partitionFor(key).leaderAndIsr().leader();
    Endpoint endpoint = advertisedEndpoints.endpointOf(snapshot, leader, context.connectionInfo());
    if (endpoint != null && mayBeFromMember) {
      groups.onLookup(key, GroupClients.of(context), context.connectionStatus());
    }
    return endpoint == null
        ? errorResult(COORDINATOR_NOT_AVAILABLE, unavailableReason)
        : new Coordinator()
            .nodeId(leader)
            .host(endpoint.host())
            .port(endpoint.port())
            .errorMessage(null);
  }

  private static Coordinator errorResult(ErrorCode error, @Nullable String message) {
    return new Coordinator().errorCode(error).errorMessage(message).nodeId(-1).port(-1);
  }

  private static FindCoordinatorResponse buildResponse(
      RequestContext context,
      FindCoordinatorRequest request,
      Function<String, Coordinator> finder) {
    if (context.version() >= 4) {
      return new FindCoordinatorResponse()
          .coordinators(
              request.coordinatorKeys().stream().map(key -> finder.apply(key).key(key)).toList());
    }
    Coordinator only = finder.apply(request.key());
    return new FindCoordinatorResponse()
        .errorCode(only.errorCode())
        .errorMessage(only.errorMessage())
        .nodeId(only.nodeId())
        .host(only.host())
        .port(only.port());
  }
}
