package dev.odradek.server.api.fetch;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.replica.read.FetchTarget;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A partition that a client fetches, with its fetch offset and limits. In a session it is what
 * Kafka calls a cached partition.
 */
record RequestedPartition(PartitionKey key, FetchPartition position) {
  /** A partition as a request names it: by topic name before v13, and by topic id from then on. */
  record PartitionKey(String topic, Uuid topicId, int partition) {
    boolean hasSameTopicAs(PartitionKey other) {
      return topicId.equals(other.topicId) && topic.equals(other.topic);
    }
  }

  /**
   * Returns the request's partitions in order. Of a partition that is listed twice, the last
   * position counts.
   */
  static Map<PartitionKey, RequestedPartition> allIn(FetchRequest request) {
    Map<PartitionKey, RequestedPartition> all = new LinkedHashMap<>();
    for (FetchTopic topic : request.topics()) {
      for (FetchPartition position : topic.partitions()) {
        var key = new PartitionKey(topic.topic(), topic.topicId(), position.partition());
        all.put(key, new RequestedPartition(key, position));
      }
    }
    return all;
  }

  FetchTarget resolve(ClusterSnapshot snapshot) {
    Topic byId = snapshot.topic(key.topicId());
    return new FetchTarget(
        new TopicPartition(byId == null ? key.topic() : byId.name(), key.partition()),
        key.topicId(),
        position.fetchOffset(),
        position.partitionMaxBytes(),
        position.currentLeaderEpoch(),
        position.lastFetchedEpoch(),
        position.logStartOffset());
  }
}
