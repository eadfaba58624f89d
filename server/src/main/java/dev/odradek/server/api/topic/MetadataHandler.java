package dev.odradek.server.api.topic;

import static dev.odradek.metadata.access.Operation.CREATE;
import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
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
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseBroker;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponsePartition;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseTopic;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Metadata, v0-13. In v0 an empty list means all topics, and later a null one does; v4 lets the
 * client forbid creation; v12 may name topics by id.
 */
public record MetadataHandler(
    Cluster cluster, AddressBook addresses, AutoTopics autoTopics, boolean createsTopics)
    implements ApiHandler<MetadataRequest> {
  @Override
  public CompletableFuture<MetadataResponse> handle(Caller caller, MetadataRequest request) {
    List<String> wished =
        createsTopics && request.allowAutoTopicCreation() ? missingIn(request, caller) : List.of();
    Map<String, ErrorCode> refusals = new HashMap<>();
    wished.stream()
        .filter(name -> !caller.hasOnCluster(CREATE) && !caller.may(CREATE, TOPIC, name))
        .forEach(name -> refusals.put(name, TOPIC_AUTHORIZATION_FAILED));
    List<String> missing = wished.stream().filter(name -> !refusals.containsKey(name)).toList();
    if (missing.isEmpty()) {
      return completedFuture(answer(caller, request, refusals));
    }
    return autoTopics
        .create(missing)
        .thenApplyAsync(
            results -> {
              for (int i = 0; i < missing.size(); i++) {
                ErrorCode error = results.get(i).error();
                // A topic that is still being deleted can be made again in a moment.
                refusals.put(
                    missing.get(i),
                    error == NONE || error == TOPIC_ALREADY_EXISTS ? LEADER_NOT_AVAILABLE : error);
              }
              return answer(caller, request, refusals);
            },
            caller.loop());
  }

  private List<String> missingIn(MetadataRequest request, Caller caller) {
    return requireNonNullElse(request.topics(), List.<MetadataRequestTopic>of()).stream()
        .filter(asked -> asked.topicId().equals(Uuid.ZERO))
        .map(MetadataHandler::nameOf)
        .filter(name -> cluster.snapshot().topic(name) == null && autoTopics.canCreate(name))
        .filter(name -> !cluster.snapshot().flaws().containsKey(name) && caller.sees(TOPIC, name))
        .distinct()
        .toList();
  }

  private static String nameOf(MetadataRequestTopic asked) {
    return requireNonNullElse(asked.name(), "");
  }

  private MetadataResponse answer(
      Caller caller, MetadataRequest request, Map<String, ErrorCode> refusals) {
    ClusterSnapshot snapshot = cluster.snapshot();
    List<MetadataResponseBroker> brokers =
        addresses.list(
            snapshot,
            caller.peer(),
            (broker, endpoint) ->
                new MetadataResponseBroker()
                    .nodeId(broker.id())
                    .host(endpoint.host())
                    .port(endpoint.port())
                    .rack(broker.rack()));
    Set<Integer> reachable = brokers.stream().map(MetadataResponseBroker::nodeId).collect(toSet());
    List<MetadataResponseTopic> topics = new ArrayList<>();
    List<MetadataRequestTopic> asked = request.topics();
    if (asked == null || (asked.isEmpty() && caller.version() == 0)) {
      snapshot.topics().values().stream()
          .filter(topic -> caller.sees(TOPIC, topic.name()))
          .forEach(topic -> topics.add(describe(topic, reachable)));
      snapshot.flaws().keySet().stream()
          .filter(name -> caller.sees(TOPIC, name))
          .forEach(name -> topics.add(absent(name, snapshot, refusals)));
    } else {
      Set<Object> seen = new HashSet<>();
      for (MetadataRequestTopic each : asked) {
        boolean isById = !each.topicId().equals(Uuid.ZERO);
        if (seen.add(isById ? each.topicId() : nameOf(each))) {
          Topic topic = isById ? snapshot.topic(each.topicId()) : snapshot.topic(nameOf(each));
          String name = topic == null ? nameOf(each) : topic.name();
          if (topic == null && isById) {
            topics.add(asAsked(each, caller.version()).errorCode(UNKNOWN_TOPIC_ID));
          } else if (!caller.may(DESCRIBE, TOPIC, name)) {
            topics.add(asAsked(each, caller.version()).errorCode(TOPIC_AUTHORIZATION_FAILED));
          } else {
            topics.add(
                topic != null ? describe(topic, reachable) : absent(name, snapshot, refusals));
          }
        }
      }
    }
    for (MetadataResponseTopic topic : topics) {
      topic.topicAuthorizedOperations(
          caller
              .rights()
              .bitsOn(
                  TOPIC,
                  requireNonNullElse(topic.name(), ""),
                  request.includeTopicAuthorizedOperations()));
    }
    return new MetadataResponse()
        .clusterId(snapshot.clusterId())
        .controllerId(
            reachable.contains(snapshot.controllerId())
                ? snapshot.controllerId()
                : addresses.brokerId())
        .brokers(brokers)
        .topics(topics)
        .clusterAuthorizedOperations(
            caller
                .rights()
                .bitsOn(
                    CLUSTER,
                    ResourceType.CLUSTER_NAME,
                    request.includeClusterAuthorizedOperations()));
  }

  /** It tells nothing that the request did not. */
  private static MetadataResponseTopic asAsked(MetadataRequestTopic asked, int version) {
    boolean isById = !asked.topicId().equals(Uuid.ZERO);
    return new MetadataResponseTopic()
        .topicId(asked.topicId())
        .name(isById && version >= 12 ? null : nameOf(asked));
  }

  private static MetadataResponseTopic absent(
      String name, ClusterSnapshot snapshot, Map<String, ErrorCode> refusals) {
    ErrorCode usual =
        snapshot.flaws().containsKey(name)
            ? LEADER_NOT_AVAILABLE
            : TopicName.isLegal(name) ? UNKNOWN_TOPIC_OR_PARTITION : INVALID_TOPIC_EXCEPTION;
    return new MetadataResponseTopic()
        .name(name)
        .isInternal(Topic.isInternal(name))
        .errorCode(refusals.getOrDefault(name, usual));
  }

  private static MetadataResponseTopic describe(Topic topic, Set<Integer> reachable) {
    return new MetadataResponseTopic()
        .name(topic.name())
        .topicId(topic.id())
        .isInternal(Topic.isInternal(topic.name()))
        .partitions(
            topic.partitions().stream().map(partition -> describe(partition, reachable)).toList());
  }

  private static MetadataResponsePartition describe(Placement partition, Set<Integer> reachable) {
    Leadership leadership = partition.leadership();
    boolean hasLeader = reachable.contains(leadership.leader());
    return new MetadataResponsePartition()
        .partitionIndex(partition.index())
        .errorCode(hasLeader ? NONE : LEADER_NOT_AVAILABLE)
        .leaderId(hasLeader ? leadership.leader() : Leadership.NO_LEADER)
        .leaderEpoch(leadership.epoch())
        .replicaNodes(partition.replicas())
        .isrNodes(leadership.isr())
        .offlineReplicas(partition.offlineReplicas(reachable));
  }
}
