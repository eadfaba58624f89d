package dev.odradek.coordinator.record;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.message.StreamsGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.StreamsGroupMemberMetadataKey;
import dev.odradek.protocol.message.StreamsGroupMemberMetadataValue;
import dev.odradek.protocol.message.StreamsGroupMetadataKey;
import dev.odradek.protocol.message.StreamsGroupMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTopologyValue;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import org.jspecify.annotations.Nullable;

/**
 * A record of a streams group (KIP-1071), in Kafka's format. One with no state is a tombstone.
 *
 * @param memberId empty for a record about the whole group
 */
public record StreamsGroupRecord(
    Type type, String groupId, String memberId, @Nullable Message state) implements GroupRecord {
  static final int FIRST_TYPE = 17;
  static final int LAST_TYPE = 23;

  /** No release of Kafka writes type 18. */
  public enum Type {
    GROUP_EPOCH(17, false),
    MEMBER(19, true),
    ASSIGNMENT_EPOCH(20, false),
    MEMBER_TARGET(21, true),
    MEMBER_ASSIGNMENT(22, true),
    TOPOLOGY(23, false);

    private final int number;
    private final boolean isOfMember;

    Type(int number, boolean isOfMember) {
      this.number = number;
      this.isOfMember = isOfMember;
    }
  }

  /** The keys of all types have the fields of one of these two. */
  @Override
  public byte[] key() {
    return CoordinatorRecord.encode(
        type.number,
        type.isOfMember
            ? new StreamsGroupMemberMetadataKey().groupId(groupId).memberId(memberId)
            : new StreamsGroupMetadataKey().groupId(groupId),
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

  static GroupRecord decode(int number, WireReader key, @Nullable WireReader value) {
    for (Type type : Type.values()) {
      if (type.number == number) {
        String groupId = key.string();
        return new StreamsGroupRecord(
            type,
            groupId,
            type.isOfMember ? key.string() : "",
            value == null ? null : decode(type, value, value.int16()));
      }
    }
    throw new MalformedException("A group record has the unknown type " + number);
  }

  private static Message decode(Type type, WireReader value, int version) {
    return switch (type) {
      case GROUP_EPOCH -> StreamsGroupMetadataValue.read(value, version);
      case MEMBER -> StreamsGroupMemberMetadataValue.read(value, version);
      case ASSIGNMENT_EPOCH -> StreamsGroupTargetAssignmentMetadataValue.read(value, version);
      case MEMBER_TARGET -> StreamsGroupTargetAssignmentMemberValue.read(value, version);
      case MEMBER_ASSIGNMENT -> StreamsGroupCurrentMemberAssignmentValue.read(value, version);
      case TOPOLOGY -> StreamsGroupTopologyValue.read(value, version);
    };
  }
}
