package dev.odradek.server.console.query;

import dev.odradek.protocol.TopicPartition;
import java.util.List;

/** Asks a broker for the offsets and sizes of its replicas of some topics. */
public record LogOffsetsQuery(List<String> topics)
    implements BrokerQuery<LogOffsetsQuery.ReplicaLogs> {
  public record ReplicaLogs(List<ReplicaLog> logs) {}

  public record ReplicaLog(
      String topic,
      int partition,
      boolean isLeader,
      long startOffset,
      long highWatermark,
      long endOffset,
      long sizeBytes) {
    public TopicPartition topicPartition() {
      return new TopicPartition(topic, partition);
    }
  }

  @Override
  public Class<ReplicaLogs> resultType() {
    return ReplicaLogs.class;
  }
}
