package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.pattern.TopicPattern;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest.TopicPartitions;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A ConsumerGroupHeartbeat that is well formed, and who sent it. Null stands for what has not
 * changed.
 *
 * @param pattern that of the request, already matched against the topics
 * @param sees the topics that the sender may know of, which are all that its pattern can match
 */
public record Heartbeat(
    ConsumerGroupHeartbeatRequest request,
    String clientId,
    String host,
    @Nullable TopicPattern pattern,
    Predicate<String> sees) {
  public static final int JOIN = 0;
  public static final int LEAVE = -1;

  /** A static member stops, and its partitions wait for its next life. */
  public static final int STEP_OUT = -2;

  public boolean isJoin() {
    return request.memberEpoch() == JOIN;
  }

  /** A client says everything again after an error, as it may have missed an answer. */
  boolean saysEverything() {
    return request.rebalanceTimeoutMs() >= 0
        && request.topicPartitions() != null
        && (request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null);
  }

  @Nullable Set<PartitionId> owned() {
    List<TopicPartitions> topics = request.topicPartitions();
    return topics == null
        ? null
        : PartitionId.allIn(topics, TopicPartitions::topicId, TopicPartitions::partitions);
  }

  Profile revise(Profile last) {
    List<String> topics = request.subscribedTopicNames();
    return new Profile(
        isJoin() ? request.instanceId() : last.instanceId(),
        request.rackId() == null ? last.rackId() : request.rackId(),
        clientId,
        host,
        topics == null ? last.topics() : Set.copyOf(topics),
        requireNonNullElse(request.subscribedTopicRegex(), last.pattern()),
        request.rebalanceTimeoutMs() < 0 ? last.rebalanceTimeoutMs() : request.rebalanceTimeoutMs(),
        request.serverAssignor() == null ? last.assignor() : request.serverAssignor(),
        null);
  }
}
