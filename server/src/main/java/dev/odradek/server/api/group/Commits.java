package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_METADATA_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.LinkedHashMap;
import java.util.Map;

/** The offsets of one request that are fit to be committed. */
final class Commits {
  private final ClusterSnapshot cluster;
  private final boolean hasTopicIds;
  private final int maxMetadataLength;
  private final Map<TopicPartition, OffsetCommitValue> sound = new LinkedHashMap<>();

  Commits(ClusterSnapshot cluster, boolean hasTopicIds, int maxMetadataLength) {
    this.cluster = cluster;
    this.hasTopicIds = hasTopicIds;
    this.maxMetadataLength = maxMetadataLength;
  }

  /** Keeps the commit, or says what is wrong with it. */
  ErrorCode add(String topicName, Uuid topicId, int partition, OffsetCommitValue commit) {
    Topic topic = hasTopicIds ? cluster.topic(topicId) : cluster.topic(topicName);
    if (topic == null || topic.partition(partition) == null) {
      return topic == null && hasTopicIds ? UNKNOWN_TOPIC_ID : UNKNOWN_TOPIC_OR_PARTITION;
    }
    if (commit.metadata().length() > maxMetadataLength) {
      return OFFSET_METADATA_TOO_LARGE;
    }
    sound.put(new TopicPartition(topic.name(), partition), commit.topicId(topic.id()));
    return NONE;
  }

  Map<TopicPartition, OffsetCommitValue> sound() {
    return sound;
  }
}
