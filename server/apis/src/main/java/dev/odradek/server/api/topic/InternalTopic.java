package dev.odradek.server.api.topic;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfigKeys;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a coordinator's topic.
 *
 * @param replicationFactor with none, it fits the cluster
 * @param minIsr with none, it is the broker's, which the controller raises for the transaction log
 */
public record InternalTopic(
    String name,
    int partitions,
    @Nullable Integer replicationFactor,
    int segmentBytes,
    @Nullable Integer minIsr) {
  private static final int DEFAULT_REPLICATION_FACTOR = 3;

  /** How many replicas it grows to as brokers join, or 0. */
  public int targetReplicationFactor() {
    return replicationFactor == null ? DEFAULT_REPLICATION_FACTOR : 0;
  }

  TopicSpec spec(int brokerCount) {
    Map<String, String> config = new HashMap<>();
    config.put(TopicConfigKeys.CLEANUP_POLICY.name(), "compact");
    config.put(TopicConfigKeys.COMPRESSION_TYPE.name(), "producer");
    config.put(TopicConfigKeys.SEGMENT_BYTES.name(), String.valueOf(segmentBytes));
    if (minIsr != null) {
      config.put(TopicConfigKeys.MIN_INSYNC_REPLICAS.name(), String.valueOf(minIsr));
    }
    if (name.equals(
        Topic.TRANSACTION_STATE)) { // A decision that was lost could be made again, the other way.
      config.put(TopicConfigKeys.UNCLEAN_LEADER_ELECTION_ENABLE.name(), "false");
    }
    return new TopicSpec(
        name,
        partitions,
        requireNonNullElse(replicationFactor, Math.min(brokerCount, DEFAULT_REPLICATION_FACTOR)),
        Map.of(),
        Map.copyOf(config));
  }
}
