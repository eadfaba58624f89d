package dev.odradek.protocol.wire;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/**
 * Records that write themselves to a channel, as a range of a segment's file does by {@code
 * sendfile}. They are valid until they are released.
 */
public non-sealed interface StreamedRecords extends Records {

  /** Sends what follows the first {@code sentBytes}, and returns how many bytes the target took. */
  long transferTo(WritableByteChannel target, long sentBytes) throws IOException;
}
