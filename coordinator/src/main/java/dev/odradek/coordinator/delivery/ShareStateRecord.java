package dev.odradek.coordinator.delivery;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.message.ShareSnapshotKey;
import dev.odradek.protocol.message.ShareSnapshotValue;
import dev.odradek.protocol.message.ShareUpdateValue;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * A record of {@code __share_group_state}, in Kafka's format: a snapshot of a share partition's
 * state, an update to it, or a tombstone.
 *
 * @param state a {@link ShareSnapshotValue}, a {@link ShareUpdateValue}, or null for a tombstone
 */
public record ShareStateRecord(SharePartitionKey partition, @Nullable Message state)
    implements CoordinatorRecord {
  private static final int SNAPSHOT = 0;
  private static final int UPDATE = 1;

  /** The keys of both types have the same fields. */
  @Override
  public byte[] key() {
    return CoordinatorRecord.encode(
        state instanceof ShareUpdateValue ? UPDATE : SNAPSHOT,
        new ShareSnapshotKey()
            .groupId(partition.groupId())
            .topicId(partition.topicId())
            .partition(partition.partition()),
        0);
  }

  @Override
  public byte @Nullable [] value() {
    return state == null ? null : CoordinatorRecord.encode(0, state, 0);
  }

  /** A snapshot that could not be stored would keep the topic from ever shrinking. */
  @Override
  public boolean isExemptFromSizeLimit() {
    return true;
  }

  @Override
  public boolean allowsBatchSplit() {
    return true;
  }

  /**
   * Decodes a record. Throws {@link MalformedException} for one that this release does not know.
   */
  public static ShareStateRecord decode(byte[] key, byte @Nullable [] value) {
    var keyIn = new WireReader(Unpooled.wrappedBuffer(key));
    int type = keyIn.int16();
    if (type != SNAPSHOT && type != UPDATE) {
      throw new MalformedException("a record has the unknown type " + type);
    }
    ShareSnapshotKey read = ShareSnapshotKey.read(keyIn, 0);
    var partition = new SharePartitionKey(read.groupId(), read.topicId(), read.partition());
    if (value == null) {
      return new ShareStateRecord(partition, null);
    }
    var in = new WireReader(Unpooled.wrappedBuffer(value));
    return new ShareStateRecord(
        partition,
        type == SNAPSHOT
            ? ShareSnapshotValue.read(in, in.int16())
            : ShareUpdateValue.read(in, in.int16()));
  }
}
