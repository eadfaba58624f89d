package dev.odradek.protocol.wire;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/**
 * Records that send themselves, as a stretch of a segment's file does. They last until released.
 */
public non-sealed interface StreamedRecords extends Records {

  /** Sends what follows the first {@code sentBytes}, and returns how much the target took. */
  long transferTo(WritableByteChannel target, long sentBytes) throws IOException;
}
