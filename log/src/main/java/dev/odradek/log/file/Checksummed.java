package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Small files that start with a version and a CRC-32C of the rest, as Kafka's snapshots do. */
public final class Checksummed {
  private static final int HEADER_BYTES = Short.BYTES + Integer.BYTES;

  private Checksummed() {}

  /** Wraps what has been put into {@code content}. */
  public static byte[] wrap(short version, ByteBuffer content) {
    content.flip();
    return ByteBuffer.allocate(HEADER_BYTES + content.remaining())
        .putShort(version)
        .putInt(checksum(content))
        .put(content)
        .array();
  }

  /**
   * What the parser makes of the content, or null if the file is missing, damaged or of another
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

  private static int checksum(ByteBuffer content) {
    var crc = new CRC32C();
    crc.update(content.duplicate());
    return (int) crc.getValue();
  }
}
