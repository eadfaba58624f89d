package dev.odradek.server.api.topic;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.protocol.message.DescribeTopicPartitionsRequest;
import dev.odradek.protocol.message.DescribeTopicPartitionsRequest.TopicRequest;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse.Cursor;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponsePartition;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponseTopic;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** DescribeTopicPartitions, v0: topics in name order, a page of partitions at a time. */
public record DescribeTopicPartitionsHandler(Cluster cluster, int maxPartitions)
    implements ApiHandler<DescribeTopicPartitionsRequest> {
  @Override
  public CompletableFuture<DescribeTopicPartitionsResponse> handle(
      Caller caller, DescribeTopicPartitionsRequest request) {
    ClusterSnapshot snapshot = cluster.snapshot();
    SortedSet<String> names =
        new TreeSet<>(
            request.topics().isEmpty()
                ? snapshot.topics().keySet().stream()
                    .filter(name -> caller.sees(TOPIC, name))
                    .toList()
                : request.topics().stream().map(TopicRequest::name).toList());
    var start = requireNonNullElse(request.cursor(), new DescribeTopicPartitionsRequest.Cursor());
    boolean isCursorAstray =
        request.cursor() != null
            && !request.topics().isEmpty()
            && !names.contains(start.topicName());
    List<DescribeTopicPartitionsResponseTopic> topics = new ArrayList<>();
    var response = new DescribeTopicPartitionsResponse().topics(topics);
    if (isCursorAstray || start.partitionIndex() < 0) {
      names.forEach(name -> topics.add(named(name, caller).errorCode(INVALID_REQUEST)));
      return completedFuture(response);
    }
    int room = Math.max(1, Math.min(maxPartitions, request.responsePartitionLimit()));
    for (String name : names.tailSet(start.topicName())) {
      if (!caller.may(DESCRIBE, TOPIC, name)) {
        topics.add(named(name, caller).errorCode(TOPIC_AUTHORIZATION_FAILED));
        continue;
      }
      Topic topic = snapshot.topic(name);
      if (topic == null) {
        topics.add(
            named(name, caller)
                .errorCode(
                    TopicName.isLegal(name)
                        ? UNKNOWN_TOPIC_OR_PARTITION
                        : INVALID_TOPIC_EXCEPTION));
        continue;
      }
      int count = topic.partitions().size();
      int from = name.equals(start.topicName()) ? Math.min(start.partitionIndex(), count) : 0;
      int until = from + Math.min(room, count - from);
      if (room > 0) {
        topics.add(
            named(name, caller)
                .topicId(topic.id())
                .partitions(
                    topic.partitions().subList(from, until).stream()
                        .map(partition -> describe(partition, snapshot))
                        .toList()));
      }
      if (until < count) {
        response.nextCursor(new Cursor().topicName(name).partitionIndex(until));
        break;
      }
      room -= until - from;
    }
    return completedFuture(response);
  }

  private static DescribeTopicPartitionsResponseTopic named(String name, Caller caller) {
    return new DescribeTopicPartitionsResponseTopic()
        .name(name)
        .isInternal(Topic.isInternal(name))
        .topicAuthorizedOperations(caller.rights().bitsOn(TOPIC, name, true));
  }

  private static DescribeTopicPartitionsResponsePartition describe(
      Placement partition, ClusterSnapshot snapshot) {
    Leadership leadership = partition.leadership();
    return new DescribeTopicPartitionsResponsePartition()
        .partitionIndex(partition.index())
        .leaderId(
            snapshot.brokers().containsKey(leadership.leader())
                ? leadership.leader()
                : Leadership.NO_LEADER)
        .leaderEpoch(leadership.epoch())
        .replicaNodes(partition.replicas())
        .isrNodes(leadership.isr())
        .eligibleLeaderReplicas(leadership.elr())
        .lastKnownElr(leadership.lastKnown().keySet().stream().sorted().toList())
        .offlineReplicas(partition.offlineReplicas(snapshot.brokers().keySet()));
  }
}
