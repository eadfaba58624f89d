package dev.odradek.coordinator.delivery;

import dev.odradek.protocol.Uuid;

/** One partition, as one share group reads it. */
public record SharePartitionKey(String groupId, Uuid topicId, int partition) {
  /**
   * Returns the text whose hash decides the partition of {@code __share_group_state}, as in Kafka.
   */
  public String coordinatorKey() {
    return groupId + ":" + topicId + ":" + partition;
  }
}
