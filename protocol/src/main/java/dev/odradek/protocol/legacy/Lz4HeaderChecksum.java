package dev.odradek.protocol.legacy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Converts the checksum of an LZ4 frame's header between its standard form and that of message
 * format v0, which by mistake also covers the frame's magic number (KIP-57).
 */
final class Lz4HeaderChecksum {
  private static final int FLAGS_AT = 4;
  private static final int CONTENT_SIZE_BIT = 0x08;

  private Lz4HeaderChecksum() {}

  /** Gives the frame at the reader index the checksum that the LZ4 format specifies. */
  static void toStandard(ByteBuf frame) {
    setChecksum(frame, FLAGS_AT);
  }

  /** Gives the frame at the reader index the checksum that clients of format v0 expect. */
  static void toFormatV0(ByteBuf frame) {
    setChecksum(frame, 0);
  }

  private static void setChecksum(ByteBuf frame, int from) {
    int start = frame.readerIndex();
    boolean hasContentSize =
        frame.isReadable(FLAGS_AT + 1) && (frame.getByte(start + FLAGS_AT) & CONTENT_SIZE_BIT) != 0;
    int checksumAt = FLAGS_AT + 2 + (hasContentSize ? Long.BYTES : 0);
    if (frame.isReadable(checksumAt + 1)) {
      byte[] covered = ByteBufUtil.getBytes(frame, start + from, checksumAt - from);
      int hash = XXHashFactory.safeInstance().hash32().hash(covered, 0, covered.length, 0);
      frame.setByte(start + checksumAt, hash >> Byte.SIZE);
    }
  }
}
