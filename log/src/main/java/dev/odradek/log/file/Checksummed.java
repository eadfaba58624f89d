package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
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

  /** The content, or null if the file is missing, damaged or of another version. */
  public static @Nullable ByteBuffer read(Disk disk, Path file, short version) throws IOException {
    if (!disk.exists(file)) {
      return null;
    }
    var bytes = ByteBuffer.wrap(disk.readAll(file));
    boolean intact =
        bytes.remaining() >= HEADER_BYTES
            && bytes.getShort() == version
            && bytes.getInt() == checksum(bytes);
    return intact ? bytes : null;
  }

  private static int checksum(ByteBuffer content) {
    var crc = new CRC32C();
    crc.update(content.duplicate());
    return (int) crc.getValue();
  }
}
