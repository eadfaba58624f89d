package dev.odradek.protocol.wire;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/** A stretch of a segment's file, which stays readable until it is released. */
public non-sealed interface FileRecords extends Records {

  /** Sends what follows the first {@code sentBytes}, and returns how much the target took. */
  long transferTo(WritableByteChannel target, long sentBytes) throws IOException;
}
