package dev.odradek.compat.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogContext;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionFolder;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.file.Checksummed;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.platform.Disk;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.lab.fault.BreakableDisk;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One file of a partition's folder. The log may refuse to open or to read, but only with an {@link
 * IOException}.
 */
final class SegmentTarget implements Target {
  private static final int WITH_RIGHT_CHECKSUM = 0x40;
  private static final int WITHOUT_SUMMARY = 0x20;

  private final Map<Path, byte[]> files = new TreeMap<>();
  private final Path partition;
  private final Disk disk = new BreakableDisk(false);

  SegmentTarget(Path folder) throws IOException {
    partition = folder.resolve("orders-0");
    for (Path file : Target.storedIn(folder).files()) {
      if (file.getParent().endsWith("orders-0")) {
        files.put(partition.resolve(file.getFileName()), Files.readAllBytes(file));
      }
    }
  }

  @Override
  public List<byte[]> seeds() {
    List<byte[]> contents = List.copyOf(files.values());
    return IntStream.range(0, contents.size())
        .boxed()
        .flatMap(
            index ->
                Stream.of(0, WITH_RIGHT_CHECKSUM, WITH_RIGHT_CHECKSUM | WITHOUT_SUMMARY)
                    .map(flags -> Target.input(index | flags, contents.get(index))))
        .toList();
  }

  @Override
  public void take(byte[] input) throws IOException {
    disk.deleteTree(partition);
    Files.createDirectories(partition);
    Path chosen = List.copyOf(files.keySet()).get((input[0] & 0x1f) % files.size());
    for (var file : files.entrySet()) {
      if ((input[0] & WITHOUT_SUMMARY) == 0 || !file.getKey().toString().endsWith(".summary")) {
        Files.write(file.getKey(), file.getValue());
      }
    }
    byte[] content = Arrays.copyOfRange(input, 1, input.length);
    Files.write(
        chosen,
        (input[0] & WITH_RIGHT_CHECKSUM) == 0 ? content : sealed(chosen.toString(), content));
    PartitionLog log;
    try {
      log =
          new PartitionLog(
              new LogContext(new OpenFiles(disk, 100), new ManualClock(), Runnable::run),
              new PartitionFolder(disk, partition));
    } catch (IOException refused) {
      return;
    }
    try {
      use(log);
    } catch (IOException reported) {
      assertThat(reported).message().isNotBlank();
    } finally {
      log.abandon();
    }
  }

  private static byte[] sealed(String file, byte[] content) {
    if (file.endsWith(".log")) {
      return BatchTarget.sealed(Unpooled.wrappedBuffer(content)).array();
    }
    boolean isChecksummed = content.length >= 6 && file.matches(".*(summary|snapshot|log-marks)");
    return isChecksummed
        ? Checksummed.wrap(
            (short) 1, ByteBuffer.allocate(content.length).put(content, 6, content.length - 6))
        : content;
  }

  private static void use(PartitionLog log) throws IOException {
    log.folder().topicId();
    log.advanceHighWatermark(Long.MAX_VALUE);
    LogView view = log.view();
    assertThat(view.startOffset()).isBetween(0L, view.endOffset());
    for (long offset : List.of(view.startOffset(), view.startOffset() / 2 + view.endOffset() / 2)) {
      view.read(offset, view.endOffset(), 500, true).records().release();
      view.abortsBetween(offset, view.endOffset());
      log.endOfEpoch(log.epochAt(offset));
    }
    view.firstAtOrAfter(0, view.endOffset());
    view.withLargestTimestamp(view.endOffset());
    log.close();
  }
}
