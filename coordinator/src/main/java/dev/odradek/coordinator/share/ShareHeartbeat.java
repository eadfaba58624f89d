package dev.odradek.coordinator.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A ShareGroupHeartbeat with what the coordinator knows of its sender.
 *
 * @param initialize is told the partitions that have to be given offset 0 before they can be
 *     assigned. It runs under the shard's lock
 */
public record ShareHeartbeat(
    ShareGroupHeartbeatRequest request,
    String clientId,
    String clientHost,
    Consumer<List<PartitionId>> initialize) {
  public static final int JOIN_EPOCH = 0;
  public static final int LEAVE_EPOCH = -1;

  public boolean isJoin() {
    return request.memberEpoch() == JOIN_EPOCH;
  }

  /** Returns the member's metadata after this heartbeat, whose null fields mean no change. */
  ShareGroupMemberMetadataValue applyTo(@Nullable ShareGroupMemberMetadataValue before) {
    List<String> topics = request.subscribedTopicNames();
    return new ShareGroupMemberMetadataValue()
        .clientId(clientId)
        .clientHost(clientHost)
        .rackId(request.rackId() != null || before == null ? request.rackId() : before.rackId())
        .subscribedTopicNames(
            topics != null
                ? topics.stream().distinct().sorted().toList()
                : before == null ? List.of() : before.subscribedTopicNames());
  }
}
