package dev.odradek.coordinator.record;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.message.ShareGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ShareGroupMemberMetadataKey;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import dev.odradek.protocol.message.ShareGroupMetadataKey;
import dev.odradek.protocol.message.ShareGroupMetadataValue;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of a share group's membership (KIP-932), in Kafka's format. One with no state is a
 * tombstone.
 *
 * @param memberId empty for a record about the whole group
 */
public record ShareGroupRecord(Type type, String groupId, String memberId, @Nullable Message state)
    implements GroupRecord {
  static final int FIRST_TYPE = 10;
  static final int LAST_TYPE = 15;

  /** The types in the order of their numbers, from 10. */
  public enum Type {
    MEMBER,
    GROUP_EPOCH,
    ASSIGNMENT_EPOCH,
    MEMBER_TARGET,
    MEMBER_ASSIGNMENT,
    /** The partitions for which the group may have delivery state. */
    PARTITIONS;

    boolean isOfMember() {
      return this == MEMBER || this == MEMBER_TARGET || this == MEMBER_ASSIGNMENT;
    }
  }

  /** The keys of all types have the fields of one of these two. */
  @Override
  public byte[] key() {
    return CoordinatorRecord.encode(
        FIRST_TYPE + List.of(Type.values()).indexOf(type),
        type.isOfMember()
            ? new ShareGroupMemberMetadataKey().groupId(groupId).memberId(memberId)
            : new ShareGroupMetadataKey().groupId(groupId),
        0);
  }

  @Override
  public byte @Nullable [] value() {
    return state == null ? null : CoordinatorRecord.encode(0, state, 0);
  }

  @Override
  public boolean allowsBatchSplit() {
    return state == null || type == Type.MEMBER_TARGET || type == Type.ASSIGNMENT_EPOCH;
  }

  static ShareGroupRecord decode(int number, WireReader key, @Nullable WireReader value) {
    Type type = Type.values()[number - FIRST_TYPE];
    String groupId = key.string();
    return new ShareGroupRecord(
        type,
        groupId,
        type.isOfMember() ? key.string() : "",
        value == null ? null : decode(type, value, value.int16()));
  }

  private static Message decode(Type type, WireReader value, int version) {
    return switch (type) {
      case MEMBER -> ShareGroupMemberMetadataValue.read(value, version);
      case GROUP_EPOCH -> ShareGroupMetadataValue.read(value, version);
      case ASSIGNMENT_EPOCH -> ShareGroupTargetAssignmentMetadataValue.read(value, version);
      case MEMBER_TARGET -> ShareGroupTargetAssignmentMemberValue.read(value, version);
      case MEMBER_ASSIGNMENT -> ShareGroupCurrentMemberAssignmentValue.read(value, version);
      case PARTITIONS -> ShareGroupStatePartitionMetadataValue.read(value, version);
    };
  }
}
