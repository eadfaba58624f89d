package dev.odradek.server.api.share;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The {@link SharePartition}s that sessions on this broker use. One is dropped once no session uses
 * it and nothing of it is being stored, so memory follows the consumers that are connected.
 */
public final class SharePartitions {
  private final SharePartition.Shared shared;
  private final Map<SharePartitionKey, SharePartition> byKey = new ConcurrentHashMap<>();

  SharePartitions(SharePartition.Shared shared) {
    this.shared = shared;
  }

  /** Returns the partition, which the caller has to give to {@link #release}. */
  SharePartition retain(SharePartitionKey key) {
    return requireNonNull(
        byKey.compute(
            key,
            (same, existing) -> {
              SharePartition partition =
                  existing != null
                      ? existing
                      : new SharePartition(key, shared, () -> dropIfUnused(key));
              partition.addUsers(1);
              return partition;
            }));
  }

  void release(SharePartition partition) {
    partition.addUsers(-1);
    dropIfUnused(partition.key());
  }

  private void dropIfUnused(SharePartitionKey key) {
    byKey.computeIfPresent(key, (same, partition) -> partition.closeIfUnused() ? null : partition);
  }

  /** Returns the partitions that are in use, whether or not this broker leads them. */
  public List<SharePartition> all() {
    return List.copyOf(byKey.values());
  }

  public ShareCounters counters() {
    return shared.counters();
  }

  void close() {
    byKey.values().forEach(SharePartition::close);
  }
}
