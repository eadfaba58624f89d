package dev.odradek.coordinator.record;

import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** A record of an internal topic, encoded when asked. */
public interface CoordinatorRecord {
  byte[] key();

  /** Null for a tombstone. */
  byte @Nullable [] value();

  /**
   * Whether it winds up what an earlier record began, so that no limit on size may hold it back.
   */
  default boolean isExemptFromSizeLimit() {
    return false;
  }

  /** A key's prefix is its type, and a value's its version. */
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
