package dev.odradek.coordinator.runtime;

import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** A record of a coordinator's internal topic. It is encoded when it is appended. */
public interface CoordinatorRecord {
  byte[] key();

  /** Returns the encoded value, or null for a tombstone. */
  byte @Nullable [] value();

  /**
   * Returns true if the record is appended even above {@code max.message.bytes}. That is for one
   * that finishes what an earlier record began, such as a transaction, which would otherwise never
   * end.
   */
  default boolean isExemptFromSizeLimit() {
    return false;
  }

  /** Returns true if it is safe to store this record without those after it in the same append. */
  default boolean allowsBatchSplit() {
    return false;
  }

  /**
   * Encodes a message after a 16-bit prefix, which is the record's type in a key and the version in
   * a value.
   */
  static byte[] encode(int prefix, Message message, int version) {
    ByteBuf buffer = Unpooled.buffer();
    try {
      message.write(new WireWriter(buffer.writeShort(prefix)), version);
      return ByteBufUtil.getBytes(buffer);
    } finally {
      buffer.release();
    }
  }
}
