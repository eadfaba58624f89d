package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.FindCoordinatorResponse.Coordinator;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.topic.AutoTopics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** FindCoordinator, v0-6. v1 adds the kind of key; v4 takes many keys. */
public record FindCoordinatorHandler(Cluster cluster, AddressBook addresses, AutoTopics autoTopics)
    implements ApiHandler<FindCoordinatorRequest> {
  /** By the number of the key's kind. */
  private static final List<String> TOPICS =
      List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE);

  @Override
  public CompletableFuture<FindCoordinatorResponse> handle(
      Caller caller, FindCoordinatorRequest request) {
    if (request.keyType() < 0 || request.keyType() >= TOPICS.size()) {
      return completedFuture(
          answer(
              caller,
              request,
              key ->
                  refusal(
                      INVALID_REQUEST,
                      "This broker coordinates consumer groups and transactions, but not share groups.")));
    }
    String topic = TOPICS.get(request.keyType());
    ResourceType type = request.keyType() == 0 ? GROUP : TRANSACTIONAL_ID;
    Set<String> allowed =
        (caller.version() >= 4 ? request.coordinatorKeys() : List.of(request.key()))
            .stream().filter(key -> caller.may(DESCRIBE, type, key)).collect(toSet());
    Refusal denial = Refusal.denied(type);
    return (allowed.isEmpty()
            ? completedFuture(Optional.<String>empty())
            : autoTopics.whenMade(topic))
        .thenApply(reason -> reason.orElse("Its partition of " + topic + " has no leader yet."))
        .thenApply(
            excuse ->
                answer(
                    caller,
                    request,
                    key ->
                        allowed.contains(key)
                            ? locate(topic, key, caller, excuse)
                            : refusal(denial.error(), denial.getMessage())));
  }

  private Coordinator locate(String topicName, String key, Caller caller, String excuse) {
    ClusterSnapshot snapshot = cluster.snapshot();
    Topic topic = snapshot.topic(topicName);
    int leader = topic == null ? Leadership.NO_LEADER : topic.homeOf(key).leadership().leader();
    Endpoint endpoint = addresses.locate(snapshot, leader, caller.peer());
    return endpoint == null
        ? refusal(COORDINATOR_NOT_AVAILABLE, excuse)
        : new Coordinator()
            .nodeId(leader)
            .host(endpoint.host())
            .port(endpoint.port())
            .errorMessage(null);
  }

  private static Coordinator refusal(ErrorCode error, @Nullable String message) {
    return new Coordinator().errorCode(error).errorMessage(message).nodeId(-1).port(-1);
  }

  private static FindCoordinatorResponse answer(
      Caller caller, FindCoordinatorRequest request, Function<String, Coordinator> finder) {
    if (caller.version() >= 4) {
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
