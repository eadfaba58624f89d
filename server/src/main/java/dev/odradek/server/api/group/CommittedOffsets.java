package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNSTABLE_OFFSET_COMMIT;

import dev.odradek.coordinator.group.Offsets;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A group's offsets as OffsetFetch shows them: none of a deleted topic, even if its name is back.
 */
record CommittedOffsets(
    Map<TopicPartition, OffsetCommitValue> commits,
    Set<TopicPartition> unstable,
    ClusterSnapshot cluster,
    Caller caller) {
  List<OffsetFetchResponseTopics> all() {
    Map<String, List<OffsetFetchResponsePartitions>> byTopic = new HashMap<>();
    commits.forEach(
        (name, commit) -> {
          if (Offsets.isOf(commit, cluster, name.topic()) && caller.sees(TOPIC, name.topic())) {
            byTopic
                .computeIfAbsent(name.topic(), topic -> new ArrayList<>())
                .add(describe(name, commit));
          }
        });
    return byTopic.entrySet().stream()
        .map(
            each ->
                new OffsetFetchResponseTopics()
                    .name(each.getKey())
                    .topicId(cluster.idOf(each.getKey()))
                    .partitions(each.getValue()))
        .toList();
  }

  /**
   * A commit is shown once however often it is asked for, or a small request could fill the heap.
   */
  List<OffsetFetchResponseTopics> of(List<OffsetFetchRequestTopics> topics, boolean hasTopicIds) {
    Set<TopicPartition> shown = new HashSet<>();
    List<OffsetFetchResponseTopics> answers = new ArrayList<>();
    for (OffsetFetchRequestTopics asked : topics) {
      Topic topic = hasTopicIds ? cluster.topic(asked.topicId()) : cluster.topic(asked.name());
      String name = topic == null ? asked.name() : topic.name();
      List<OffsetFetchResponsePartitions> partitions = new ArrayList<>();
      boolean isBarred = (topic != null || !hasTopicIds) && !caller.may(DESCRIBE, TOPIC, name);
      for (int index : asked.partitionIndexes()) {
        if (isBarred) {
          partitions.add(describe(index, null).errorCode(TOPIC_AUTHORIZATION_FAILED));
        } else if (topic == null && !cluster.flaws().containsKey(name)) {
          partitions.add(describe(index, null).errorCode(hasTopicIds ? UNKNOWN_TOPIC_ID : NONE));
        } else if (shown.add(new TopicPartition(name, index))) {
          OffsetCommitValue commit = commits.get(new TopicPartition(name, index));
          partitions.add(
              describe(
                  new TopicPartition(name, index),
                  commit != null && Offsets.isOf(commit, cluster, name) ? commit : null));
        }
      }
      answers.add(
          new OffsetFetchResponseTopics()
              .name(asked.name())
              .topicId(asked.topicId())
              .partitions(partitions));
    }
    return answers;
  }

  private OffsetFetchResponsePartitions describe(
      TopicPartition name, @Nullable OffsetCommitValue commit) {
    return unstable.contains(name)
        ? describe(name.partition(), null).errorCode(UNSTABLE_OFFSET_COMMIT)
        : describe(name.partition(), commit);
  }

  private static OffsetFetchResponsePartitions describe(
      int index, @Nullable OffsetCommitValue commit) {
    var answer = new OffsetFetchResponsePartitions().partitionIndex(index);
    return commit == null
        ? answer.committedOffset(-1)
        : answer
            .committedOffset(commit.offset())
            .committedLeaderEpoch(commit.leaderEpoch())
            .metadata(commit.metadata());
  }
}
