package dev.odradek.server.api.topic;

import static dev.odradek.metadata.security.AclOperation.CREATE;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseBroker;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponsePartition;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseTopic;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Metadata, v0-13. All topics are requested by an empty list in v0, and by a null one later; v4
 * lets the client forbid auto-creation; v12 can name topics by id.
 */
record MetadataHandler(
    Cluster cluster,
    AdvertisedEndpoints advertisedEndpoints,
    AutoTopicCreation autoTopicCreation,
    boolean isAutoCreateEnabled)
    implements ApiHandler<MetadataRequest> {
  @Override
  public CompletableFuture<MetadataResponse> handle(
      RequestContext context, MetadataRequest request) {
    List<String> creatable =
        isAutoCreateEnabled && request.allowAutoTopicCreation()
            ? creatableTopicsIn(request, context)
            : List.of();
    Map<String, ErrorCode> creationErrors = new HashMap<>();
    creatable.stream()
        .filter(
            name ->
                !context.isPermittedOnCluster(CREATE) && !context.authorize(CREATE, TOPIC, name))
        .forEach(name -> creationErrors.put(name, TOPIC_AUTHORIZATION_FAILED));
    List<String> toCreate =
        creatable.stream().filter(name -> !creationErrors.containsKey(name)).toList();
    if (toCreate.isEmpty()) {
      return completedFuture(buildResponse(context, request, creationErrors));
    }
    return autoTopicCreation
        .create(toCreate)
        .thenApplyAsync(
            results -> {
              for (int i = 0; i < toCreate.size(); i++) {
                ErrorCode error = results.get(i).error();
                // The client has to retry if the topic is not visible yet, or if one of that name
                // is still being deleted.
                creationErrors.put(
                    toCreate.get(i),
                    error == NONE || error == TOPIC_ALREADY_EXISTS ? LEADER_NOT_AVAILABLE : error);
              }
              return buildResponse(context, request, creationErrors);
            },
            context.eventLoop());
  }

  private List<String> creatableTopicsIn(MetadataRequest request, RequestContext context) {
    return requireNonNullElse(request.topics(), List.<MetadataRequestTopic>of()).stream()
        .filter(requested -> requested.topicId().equals(Uuid.ZERO))
        .map(MetadataHandler::nameOf)
        .filter(name -> cluster.snapshot().topic(name) == null && autoTopicCreation.canCreate(name))
        .filter(
            name ->
                !cluster.snapshot().metadataErrors().containsKey(name)
                    && context.canDescribe(TOPIC, name))
        .distinct()
        .toList();
  }

  private static String nameOf(MetadataRequestTopic requested) {
    return requireNonNullElse(requested.name(), "");
  }

  private MetadataResponse buildResponse(
      RequestContext context, MetadataRequest request, Map<String, ErrorCode> creationErrors) {
    ClusterSnapshot snapshot = cluster.snapshot();
    List<MetadataResponseBroker> brokers =
        advertisedEndpoints.describeReachable(
            snapshot,
            context.connectionInfo(),
            (broker, endpoint) ->
                new MetadataResponseBroker()
                    .nodeId(broker.id())
                    .host(endpoint.host())
                    .port(endpoint.port())
                    .rack(broker.rack()));
    Set<Integer> reachable = brokers.stream().map(MetadataResponseBroker::nodeId).collect(toSet());
    List<MetadataResponseTopic> topics = new ArrayList<>();
    List<MetadataRequestTopic> requested = request.topics();
    if (requested == null || (requested.isEmpty() && context.version() == 0)) {
      snapshot.topics().values().stream()
          .filter(topic -> context.canDescribe(TOPIC, topic.name()))
          .forEach(topic -> topics.add(describe(topic, reachable)));
      snapshot.metadataErrors().keySet().stream()
          .filter(name -> context.canDescribe(TOPIC, name))
          .forEach(name -> topics.add(describeMissing(name, snapshot, creationErrors)));
    } else {
      Set<Object> seen = new HashSet<>();
      for (MetadataRequestTopic each : requested) {
        boolean isById = !each.topicId().equals(Uuid.ZERO);
        if (seen.add(isById ? each.topicId() : nameOf(each))) {
          Topic topic = isById ? snapshot.topic(each.topicId()) : snapshot.topic(nameOf(each));
          String name = topic == null ? nameOf(each) : topic.name();
          if (topic == null && isById) {
            topics.add(echo(each, context.version()).errorCode(UNKNOWN_TOPIC_ID));
          } else if (!context.authorize(DESCRIBE, TOPIC, name)) {
            topics.add(echo(each, context.version()).errorCode(TOPIC_AUTHORIZATION_FAILED));
          } else {
            topics.add(
                topic != null
                    ? describe(topic, reachable)
                    : describeMissing(name, snapshot, creationErrors));
          }
        }
      }
    }
    for (MetadataResponseTopic topic : topics) {
      topic.topicAuthorizedOperations(
          context
              .permissions()
              .authorizedOperations(
                  TOPIC,
                  requireNonNullElse(topic.name(), ""),
                  request.includeTopicAuthorizedOperations()));
    }
    return new MetadataResponse()
        .clusterId(snapshot.clusterId())
        .controllerId(
            reachable.contains(snapshot.controllerId())
                ? snapshot.controllerId()
                : advertisedEndpoints.brokerId())
        .brokers(brokers)
        .topics(topics)
        .clusterAuthorizedOperations(
            context
                .permissions()
                .authorizedOperations(
                    CLUSTER,
                    ResourceType.CLUSTER_NAME,
                    request.includeClusterAuthorizedOperations()));
  }

  /** Returns a topic result that reveals nothing but what the request said. */
  private static MetadataResponseTopic echo(MetadataRequestTopic requested, int version) {
    boolean isById = !requested.topicId().equals(Uuid.ZERO);
    return new MetadataResponseTopic()
        .topicId(requested.topicId())
        .name(isById && version >= 12 ? null : nameOf(requested));
  }

  private static MetadataResponseTopic describeMissing(
      String name, ClusterSnapshot snapshot, Map<String, ErrorCode> creationErrors) {
    ErrorCode defaultError =
        snapshot.metadataErrors().containsKey(name)
            ? LEADER_NOT_AVAILABLE
            : TopicName.isLegal(name) ? UNKNOWN_TOPIC_OR_PARTITION : INVALID_TOPIC_EXCEPTION;
    return new MetadataResponseTopic()
        .name(name)
        .isInternal(Topic.isInternal(name))
        .errorCode(creationErrors.getOrDefault(name, defaultError));
  }

  private static MetadataResponseTopic describe(Topic topic, Set<Integer> reachable) {
    return new MetadataResponseTopic()
        .name(topic.name())
        .topicId(topic.id())
        .isInternal(Topic.isInternal(topic.name()))
        .partitions(
            topic.partitions().stream().map(partition -> describe(partition, reachable)).toList());
  }

  private static MetadataResponsePartition describe(
      PartitionRegistration partition, Set<Integer> reachable) {
    LeaderAndIsr leaderAndIsr = partition.leaderAndIsr();
    boolean hasLeader = reachable.contains(leaderAndIsr.leader());
    return new MetadataResponsePartition()
        .partitionIndex(partition.index())
        .errorCode(hasLeader ? NONE : LEADER_NOT_AVAILABLE)
        .leaderId(hasLeader ? leaderAndIsr.leader() : LeaderAndIsr.NO_LEADER)
        .leaderEpoch(leaderAndIsr.leaderEpoch())
        .replicaNodes(partition.replicas())
        .isrNodes(leaderAndIsr.isr())
        .offlineReplicas(partition.offlineReplicas(reachable));
  }
}
