package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic's partitions and config overrides. A topic that is deleted and created again under the
 * same name has a new id.
 *
 * @param version the version of the znode that holds the replica assignment
 */
public record Topic(
    String name,
    Uuid id,
    List<PartitionRegistration> partitions,
    Map<String, String> configs,
    int version) {
  public static final String CONSUMER_OFFSETS = "__consumer_offsets";
  public static final String TRANSACTION_STATE = "__transaction_state";
  public static final String SHARE_GROUP_STATE = "__share_group_state";

  /** The name by which Kafka's clients refer to the metadata. No topic can be created with it. */
  public static final String CLUSTER_METADATA = "__cluster_metadata";

  /** Returns true if only brokers may write to the topic. */
  public static boolean isInternal(String name) {
    return name.equals(CONSUMER_OFFSETS)
        || name.equals(TRANSACTION_STATE)
        || name.equals(SHARE_GROUP_STATE);
  }

  /**
   * Returns true for the internal topics whose records must never be lost. A transaction could be
   * decided again the other way, and an accepted record be delivered again.
   */
  public static boolean holdsDecisions(String name) {
    return name.equals(TRANSACTION_STATE) || name.equals(SHARE_GROUP_STATE);
  }

  public @Nullable PartitionRegistration partition(int index) {
    return index >= 0 && index < partitions.size() ? partitions.get(index) : null;
  }

  /**
   * Returns the partition that holds a group id or transactional id, by Kafka's hash and the
   * topic's actual partition count.
   */
  public PartitionRegistration partitionFor(String key) {
    int hash = key.hashCode();
    return partitions.get((hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitions.size());
  }

  public Topic withPartitions(List<PartitionRegistration> otherPartitions) {
    return new Topic(name, id, otherPartitions, configs, version);
  }

  public boolean isInitialized() {
    return partitions.stream().allMatch(partition -> partition.leaderAndIsr().isInitialized());
  }
}
