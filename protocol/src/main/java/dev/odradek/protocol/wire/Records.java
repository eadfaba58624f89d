package dev.odradek.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;

/** The record batches in a request or response: in memory, or still in a segment's file. */
public sealed interface Records permits BufferedRecords, StreamedRecords {
  Records EMPTY = new BufferedRecords(Unpooled.EMPTY_BUFFER);

  int sizeBytes();

  /** Appends some of the bytes to {@code target}. */
  void copyTo(ByteBuf target, int skippedBytes, int countBytes) throws IOException;

  /** Releases the buffer or file that holds the bytes. Their owner calls this exactly once. */
  void release();
}
