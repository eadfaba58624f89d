package dev.odradek.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import dev.odradek.platform.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file in which {@link LocalMetadataTree} persists its znodes. Each line is one atomic write: a
 * CRC-32C in hex, a space, and a JSON array with {@code [path, version, data]} for each stored
 * znode and {@code [path]} for each deleted one.
 */
final class MetadataJournal implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(MetadataJournal.class);
  private static final int CHECKSUM_DIGITS = 8;
  private static final int SLACK_BYTES = 1 << 20;

  /** A znode's new content, or null for its deletion. */
  record Change(String path, @Nullable ZNode znode) {}

  private final Disk disk;
  private final Path path;
  private @Nullable DiskFile file;
  private long sizeBytes;
  private long liveBytes;

  MetadataJournal(Disk disk, Path path) {
    this.disk = disk;
    this.path = path;
  }

  /**
   * Passes every change in the file to {@code target}. Only the last line can be torn, because each
   * is fsynced before the next is written.
   */
  void replay(Consumer<Change> target) throws IOException {
    byte[] bytes = disk.exists(path) ? disk.readAll(path) : new byte[0];
    int start = 0;
    while (start < bytes.length) {
      int end = start;
      while (end < bytes.length && bytes[end] != '\n') {
        end++;
      }
      String json =
          end < bytes.length ? verifiedJson(new String(bytes, start, end - start, UTF_8)) : null;
      if (json == null && end + 1 < bytes.length) {
        throw damagedAt(start);
      }
      if (json == null) {
        LOG.warn("Dropping an unfinished write at the end of {}", path);
        break;
      }
      try {
        JsonValue.parse(json)
            .elements()
            .forEach(change -> target.accept(decode(change.elements())));
      } catch (IllegalArgumentException e) {
        throw damagedAt(start);
      }
      start = end + 1;
    }
    sizeBytes = start;
  }

  private StartupException damagedAt(int position) {
    return new StartupException(
        "The metadata in %s is damaged at byte %d. Nothing was changed. Restore the file from a copy."
            .formatted(path, position));
  }

  void append(List<Change> changes) throws IOException {
    byte[] line = encode(changes).getBytes(UTF_8);
    DiskFile opened = openFile();
    // An open file accepts writes even after its directory has been deleted.
    if (!disk.exists(path)) {
      throw new IOException("its journal has been removed");
    }
    try {
      opened.truncate(sizeBytes); // A failed write may have left a partial line.
      opened.write(ByteBuffer.wrap(line), sizeBytes);
      opened.fsync();
    } catch (IOException e) {
      opened.truncate(sizeBytes);
      throw e;
    }
    sizeBytes += line.length;
  }

  private DiskFile openFile() throws IOException {
    if (file == null) {
      Path directory = requireNonNull(path.getParent());
      disk.createDirectory(directory);
      disk.openOrCreate(path).close();
      makePrivate(directory, path);
      disk.fsyncDirectory(directory);
      disk.fsyncDirectory(requireNonNull(directory.getParent()));
      file = disk.open(path);
    }
    return file;
  }

  /**
   * Restricts the files to their owner, because they hold credentials. A failure is only logged, as
   * some mounts have no permissions.
   */
  private void makePrivate(Path... paths) {
    try {
      for (Path each : paths) {
        disk.makePrivate(each);
      }
    } catch (IOException e) {
      LOG.warn("Could not close {} to other users of this machine: {}", path, e.toString());
    }
  }

  /** Rewrites the file with only the current znodes, once most of it is obsolete. */
  void compactIfNeeded(Supplier<List<Change>> liveZNodes) {
    if (sizeBytes <= 2 * liveBytes + SLACK_BYTES) {
      return;
    }
    // An empty write follows, so that damage to the line with all znodes is not mistaken for a torn
    // last write.
    byte[] content = (encode(liveZNodes.get()) + encode(List.of())).getBytes(UTF_8);
    liveBytes = content.length;
    try {
      close();
      try {
        disk.replace(path, content);
        makePrivate(path);
      } finally {
        sizeBytes = disk.sizeBytes(path);
      }
    } catch (IOException e) {
      LOG.warn("Could not shrink {}; a later write tries again: {}", path, e.toString());
    }
  }

  private static String encode(List<Change> changes) {
    List<List<Object>> entries = new ArrayList<>();
    for (Change change : changes) {
      ZNode znode = change.znode();
      entries.add(
          znode == null
              ? List.of(change.path())
              : List.of(change.path(), znode.version(), znode.data()));
    }
    String json = JsonValue.serialize(entries);
    return checksum(json) + " " + json + "\n";
  }

  private static Change decode(List<JsonValue> entry) {
    if (entry.size() != 1 && entry.size() != 3) {
      throw new IllegalArgumentException("it is no change of a node");
    }
    ZNode znode = entry.size() == 1 ? null : new ZNode(entry.get(2).text(), entry.get(1).int32());
    return new Change(entry.get(0).text(), znode);
  }

  private static @Nullable String verifiedJson(String line) {
    String json = line.substring(Math.min(line.length(), CHECKSUM_DIGITS + 1));
    return line.startsWith(checksum(json) + " ") && !json.isEmpty() ? json : null;
  }

  private static String checksum(String json) {
    var crc = new CRC32C();
    crc.update(json.getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }

  @Override
  public void close() throws IOException {
    DiskFile opened = file;
    file = null;
    if (opened != null) {
      opened.close();
    }
  }
}
