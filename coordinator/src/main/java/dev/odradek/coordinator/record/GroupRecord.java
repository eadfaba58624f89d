package dev.odradek.coordinator.record;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.GroupMetadataKey;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.OffsetCommitKey;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * A record of {@code __consumer_offsets}. A key starts with the record's type, and a value with its
 * version.
 */
public sealed interface GroupRecord extends CoordinatorRecord
    permits GroupRecord.Offset,
        GroupRecord.ClassicGeneration,
        ConsumerGroupRecord,
        ShareGroupRecord,
        StreamsGroupRecord {
  String groupId();

  /** Returns the value, or null for a tombstone. */
  @Nullable Message state();

  /**
   * Tombstones, targets and epochs leave the group in a valid state if later records are missing.
   */
  @Override
  default boolean allowsBatchSplit() {
    return state() == null
        || this instanceof ConsumerGroupRecord.MemberTarget
        || this instanceof ConsumerGroupRecord.AssignmentEpoch
        || this instanceof ConsumerGroupRecord.GroupEpoch;
  }

  /** A committed offset. One with no commit is a tombstone. */
  record Offset(String groupId, TopicPartition partition, @Nullable OffsetCommitValue commit)
      implements GroupRecord {
    private static final int TYPE = 1;

    @Override
    public @Nullable Message state() {
      return commit;
    }

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(
          TYPE,
          new OffsetCommitKey()
              .group(groupId)
              .topic(partition.topic())
              .partition(partition.partition()),
          0);
    }

    @Override
    public byte @Nullable [] value() {
      if (commit == null) {
        return null;
      }
      // Only version 1 has a field for an expiry time.
      int version = commit.expireTimestamp() >= 0 ? 1 : 4;
      return CoordinatorRecord.encode(version, commit, version);
    }
  }

  /**
   * A classic group's generation, with its members and their assignments. One with no state is a
   * tombstone.
   */
  record ClassicGeneration(String groupId, @Nullable GroupMetadataValue state)
      implements GroupRecord {
    private static final int TYPE = 2;

    @Override
    public byte[] key() {
      return CoordinatorRecord.encode(TYPE, new GroupMetadataKey().group(groupId), 0);
    }

    @Override
    public byte @Nullable [] value() {
      return state == null ? null : CoordinatorRecord.encode(3, state, 3);
    }
  }

  /**
   * Decodes a record. Throws {@link MalformedException} for one that this release does not know.
   */
  static GroupRecord decode(byte[] key, byte @Nullable [] value) {
    var keyIn = new WireReader(Unpooled.wrappedBuffer(key));
    WireReader valueIn = value == null ? null : new WireReader(Unpooled.wrappedBuffer(value));
    int type = keyIn.int16();
    if (type == Offset.TYPE) {
      OffsetCommitKey read = OffsetCommitKey.read(keyIn, 0);
      return new Offset(
          read.group(),
          new TopicPartition(read.topic(), read.partition()),
          valueIn == null ? null : OffsetCommitValue.read(valueIn, valueIn.int16()));
    }
    if (type == ClassicGeneration.TYPE) {
      return new ClassicGeneration(
          GroupMetadataKey.read(keyIn, 0).group(),
          valueIn == null ? null : GroupMetadataValue.read(valueIn, valueIn.int16()));
    }
    if (type >= ShareGroupRecord.FIRST_TYPE && type <= ShareGroupRecord.LAST_TYPE) {
      return ShareGroupRecord.decode(type, keyIn, valueIn);
    }
    if (type >= StreamsGroupRecord.FIRST_TYPE && type <= StreamsGroupRecord.LAST_TYPE) {
      return StreamsGroupRecord.decode(type, keyIn, valueIn);
    }
    return ConsumerGroupRecord.decode(type, keyIn, valueIn);
  }
}
