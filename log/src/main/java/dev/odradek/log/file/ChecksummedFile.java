package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes files that start with a version and a CRC-32C of the rest, as Kafka's producer
 * snapshots do.
 */
public final class ChecksummedFile {
  public static final int HEADER_BYTES = Short.BYTES + Integer.BYTES;
  private static final int CHUNK_BYTES = 64 << 10;

  private ChecksummedFile() {}

  /** Returns the file's bytes: the header, and then what has been put into {@code content}. */
  public static byte[] wrap(short version, ByteBuffer content) {
    content.flip();
    return ByteBuffer.allocate(HEADER_BYTES + content.remaining())
        .putShort(version)
        .putInt(checksum(content))
        .put(content)
        .array();
  }

  /**
   * Parses a small file's content, or returns null if the file is missing, corrupt or of another
   * version.
   */
  public static <T> @Nullable T read(
      Disk disk, Path file, short version, Function<ByteBuffer, T> parser) throws IOException {
    if (!disk.exists(file)) {
      return null;
    }
    var bytes = ByteBuffer.wrap(disk.readAll(file));
    try {
      return bytes.getShort() == version && bytes.getInt() == checksum(bytes)
          ? parser.apply(bytes)
          : null;
    } catch (BufferUnderflowException tooShort) {
      return null;
    }
  }

  /**
   * Returns true if the file has that version and matches its checksum. It reads in chunks, so the
   * file may be large.
   */
  public static boolean isValid(DiskFile file, short version) throws IOException {
    long sizeBytes = file.sizeBytes();
    if (sizeBytes < HEADER_BYTES) {
      return false;
    }
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    file.read(header, 0);
    var crc = new CRC32C();
    ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(sizeBytes, CHUNK_BYTES));
    for (long position = HEADER_BYTES; position < sizeBytes; position += chunk.limit()) {
      file.read(
          chunk.clear().limit((int) Math.min(chunk.capacity(), sizeBytes - position)), position);
      crc.update(chunk.flip());
    }
    return header.flip().getShort() == version && header.getInt() == (int) crc.getValue();
  }

  private static int checksum(ByteBuffer content) {
    var crc = new CRC32C();
    crc.update(content.duplicate());
    return (int) crc.getValue();
  }
}
