package dev.odradek.coordinator.record;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentKey;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataKey;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue;
import dev.odradek.protocol.message.ConsumerGroupMetadataKey;
import dev.odradek.protocol.message.ConsumerGroupMetadataValue;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMemberKey;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMetadataKey;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import org.jspecify.annotations.Nullable;

/** A record of a consumer group (KIP-848). One with no state is a tombstone. */
public sealed interface ConsumerGroupRecord extends GroupRecord {
  @Override
  default byte @Nullable [] value() {
    Message state = state();
    return state == null ? null : CoordinatorRecord.encode(0, state, 0);
  }

  /** The group epoch, which is bumped by every change that needs a new target assignment. */
  record GroupEpoch(String groupId, @Nullable ConsumerGroupMetadataValue state)
      implements ConsumerGroupRecord {
    private static final int TYPE = 3;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(TYPE, new ConsumerGroupMetadataKey().groupId(groupId), 0);
    }
  }

  /** A member's metadata: its subscription, its client and its rebalance timeout. */
  record Member(String groupId, String memberId, @Nullable ConsumerGroupMemberMetadataValue state)
      implements ConsumerGroupRecord {
    private static final int TYPE = 5;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(
          TYPE, new ConsumerGroupMemberMetadataKey().groupId(groupId).memberId(memberId), 0);
    }
  }

  /** The assignment epoch: the group epoch for which the target assignment was computed. */
  record AssignmentEpoch(String groupId, @Nullable ConsumerGroupTargetAssignmentMetadataValue state)
      implements ConsumerGroupRecord {
    private static final int TYPE = 6;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(
          TYPE, new ConsumerGroupTargetAssignmentMetadataKey().groupId(groupId), 0);
    }
  }

  /** A member's target assignment: the partitions that it should end up with. */
  record MemberTarget(
      String groupId, String memberId, @Nullable ConsumerGroupTargetAssignmentMemberValue state)
      implements ConsumerGroupRecord {
    private static final int TYPE = 7;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(
          TYPE,
          new ConsumerGroupTargetAssignmentMemberKey().groupId(groupId).memberId(memberId),
          0);
    }
  }

  /** A member's current assignment: its member epoch and the partitions that it owns. */
  record MemberAssignment(
      String groupId, String memberId, @Nullable ConsumerGroupCurrentMemberAssignmentValue state)
      implements ConsumerGroupRecord {
    private static final int TYPE = 8;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(
          TYPE,
          new ConsumerGroupCurrentMemberAssignmentKey().groupId(groupId).memberId(memberId),
          0);
    }
  }

  static ConsumerGroupRecord decode(int type, WireReader key, @Nullable WireReader value) {
    int version = value == null ? 0 : value.int16();
    String groupId = key.string();
    return switch (type) {
      case GroupEpoch.TYPE ->
          new GroupEpoch(
              groupId, value == null ? null : ConsumerGroupMetadataValue.read(value, version));
      case Member.TYPE ->
          new Member(
              groupId,
              key.string(),
              value == null ? null : ConsumerGroupMemberMetadataValue.read(value, version));
      case AssignmentEpoch.TYPE ->
          new AssignmentEpoch(
              groupId,
              value == null
                  ? null
                  : ConsumerGroupTargetAssignmentMetadataValue.read(value, version));
      case MemberTarget.TYPE ->
          new MemberTarget(
              groupId,
              key.string(),
              value == null ? null : ConsumerGroupTargetAssignmentMemberValue.read(value, version));
      case MemberAssignment.TYPE ->
          new MemberAssignment(
              groupId,
              key.string(),
              value == null
                  ? null
                  : ConsumerGroupCurrentMemberAssignmentValue.read(value, version));
      default -> throw new MalformedException("a record has the unknown type " + type);
    };
  }
}
