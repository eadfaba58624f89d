package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.message.ConsumerProtocolAssignment;
import dev.odradek.protocol.message.ConsumerProtocolSubscription;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Set;

/**
 * Reads and writes the subscriptions and assignments that classic consumers embed in JoinGroup and
 * SyncGroup. Reading throws {@link MalformedException} for bytes that are not in that format.
 */
public record ConsumerProtocol(ClusterSnapshot cluster) {
  public static final String PROTOCOL_TYPE = "consumer";

  /** A later version only adds fields at the end, so it is read as this one. */
  private static final int LATEST_VERSION = 3;

  private static int readVersion(WireReader in) {
    int version = in.int16();
    if (version < 0) {
      throw new MalformedException("a consumer's metadata has the version " + version);
    }
    return Math.min(version, LATEST_VERSION);
  }

  private static WireReader reader(byte[] bytes) {
    return new WireReader(Unpooled.wrappedBuffer(bytes));
  }

  static ConsumerProtocolSubscription readSubscription(byte[] bytes) {
    WireReader in = reader(bytes);
    return ConsumerProtocolSubscription.read(in, readVersion(in));
  }

  public static ConsumerProtocolAssignment readAssignment(byte[] bytes) {
    WireReader in = reader(bytes);
    return bytes.length == 0
        ? new ConsumerProtocolAssignment()
        : ConsumerProtocolAssignment.read(in, readVersion(in));
  }

  Set<PartitionId> ownedIn(ConsumerProtocolSubscription subscription) {
    return PartitionId.allIn(
        subscription.ownedPartitions(),
        each -> cluster.topicId(each.topic()),
        each -> each.partitions());
  }

  Set<PartitionId> assignedIn(ConsumerProtocolAssignment assignment) {
    return PartitionId.allIn(
        assignment.assignedPartitions(),
        each -> cluster.topicId(each.topic()),
        each -> each.partitions());
  }

  /**
   * Encodes the member's assignment in the version of its own subscription, without deleted topics.
   */
  byte[] writeAssignment(ConsumerGroupMember member) {
    List<PartitionId> present =
        member.assignment.assigned().keySet().stream()
            .filter(each -> cluster.topic(each.topicId()) != null)
            .toList();
    var assignment =
        new ConsumerProtocolAssignment()
            .assignedPartitions(
                PartitionId.byTopic(
                    present,
                    (topicId, indexes) ->
                        new ConsumerProtocolAssignment.TopicPartition()
                            .topic(requireNonNull(cluster.topic(topicId)).name())
                            .partitions(indexes)));
    int version = readVersion(reader(member.metadata.protocols().get(0).metadata()));
    return CoordinatorRecord.encode(version, assignment, version);
  }
}
