package dev.odradek.server.api.topic;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfigKeys;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a coordinator's internal topic is to be created.
 *
 * @param replicationFactor null if it is not configured, in which case it is the number of brokers,
 *     up to 3
 * @param minIsr null to inherit the broker's, which the controller raises for the transaction log
 */
public record InternalTopic(
    String name,
    int partitions,
    @Nullable Integer replicationFactor,
    int segmentBytes,
    @Nullable Integer minIsr) {
  private static final int DEFAULT_REPLICATION_FACTOR = 3;

  /**
   * Returns the replication factor to which the controller raises the topic as brokers join, or 0
   * if the factor is configured.
   */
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
    if (name.equals(Topic.SHARE_GROUP_STATE)) {
      // Its coordinator cuts it from the front. Compaction would drop updates, which share a key.
      config.put(TopicConfigKeys.CLEANUP_POLICY.name(), "delete");
      config.put(TopicConfigKeys.RETENTION_MS.name(), "-1");
      config.put(TopicConfigKeys.RETENTION_BYTES.name(), "-1");
    }
    if (Topic.holdsDecisions(name)) {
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
