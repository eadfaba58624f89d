package dev.odradek.coordinator.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One member of a share group. Only the {@link ShareGroupStore} changes its stored fields. */
final class ShareGroupMember {
  static final int PARTITION_BYTES = 100;
  private static final int BASE_BYTES = 500;

  final String id;
  @Nullable ShareGroupMemberMetadataValue metadata;
  Set<PartitionId> target = Set.of();
  Set<PartitionId> assigned = Set.of();
  int epoch;
  int previousEpoch = -1;
  long sessionDeadlineMs = GroupOperation.NEVER;

  ShareGroupMember(String id) {
    this.id = id;
  }

  List<String> topics() {
    return metadata == null ? List.of() : metadata.subscribedTopicNames();
  }

  boolean isBlank() {
    return metadata == null && target.isEmpty() && epoch == 0;
  }

  long sizeBytes() {
    return sizeOf(id, metadata) + ((long) target.size() + assigned.size()) * PARTITION_BYTES;
  }

  static long sizeOf(String id, @Nullable ShareGroupMemberMetadataValue metadata) {
    return BASE_BYTES
        + HeapSizes.of(id)
        + (metadata == null
            ? 0
            : HeapSizes.of(metadata.clientId())
                + HeapSizes.of(metadata.clientHost())
                + HeapSizes.of(metadata.rackId())
                + metadata.subscribedTopicNames().stream().mapToLong(HeapSizes::of).sum());
  }
}
