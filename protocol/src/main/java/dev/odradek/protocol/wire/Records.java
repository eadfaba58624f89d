package dev.odradek.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;

/** Record batches on their way through a message: in memory, or still in a segment's file. */
public sealed interface Records permits BufferedRecords, StreamedRecords {
  Records EMPTY = new BufferedRecords(Unpooled.EMPTY_BUFFER);

  int sizeBytes();

  /** Appends some of the bytes to {@code target}. */
  void copyTo(ByteBuf target, int skippedBytes, int countBytes) throws IOException;

  /** Gives up the bytes. Their owner calls it exactly once. */
  void release();
}
