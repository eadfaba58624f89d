package dev.odradek.platform;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** An open file. Every access names its position, so threads can share it. */
public interface DiskFile extends Closeable {
  /** Fills {@code target}, or throws {@link java.io.EOFException}. */
  void read(ByteBuffer target, long position) throws IOException;

  /** Writes all of {@code source}. After a failure, any part of it may be in the file. */
  void write(ByteBuffer source, long position) throws IOException;

  /** Sends up to {@code countBytes} without copying them, and returns how many were taken. */
  long transferTo(long position, long countBytes, WritableByteChannel target) throws IOException;

  long sizeBytes() throws IOException;

  void truncate(long sizeBytes) throws IOException;

  /**
   * Makes the content survive a power loss.
   *
   * @throws java.io.SyncFailedException if the disk failed. The kernel may then have dropped the
   *     dirty pages, and a second fsync would succeed without them, so the caller must not retry
   */
  void fsync() throws IOException;
}
