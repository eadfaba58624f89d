package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogResources;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionDir;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.file.ChecksummedFile;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.platform.Disk;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.lab.fault.FaultInjectingDisk;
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
 * Fuzzes log recovery. The input replaces one file in a partition's directory. The log may fail to
 * open or to read, but only with an {@link IOException}.
 */
final class SegmentTarget implements FuzzTarget {
  private static final int WITH_RIGHT_CHECKSUM = 0x40;
  private static final int WITHOUT_SUMMARY = 0x20;

  private final Map<Path, byte[]> files = new TreeMap<>();
  private final Path partition;
  private final Disk disk = new FaultInjectingDisk(false);

  SegmentTarget(Path dir) throws IOException {
    partition = dir.resolve("orders-0");
    for (Path file : FuzzTarget.unpackReleasedData(dir).files()) {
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
                    .map(flags -> FuzzTarget.input(index | flags, contents.get(index))))
        .toList();
  }

  @Override
  public void run(byte[] input) throws IOException {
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
        (input[0] & WITH_RIGHT_CHECKSUM) == 0
            ? content
            : withValidChecksum(chosen.toString(), content));
    PartitionLog log;
    try {
      log =
          new PartitionLog(
              new LogResources(new OpenFileCache(disk, 100), new ManualClock(), Runnable::run),
              new PartitionDir(disk, partition));
    } catch (IOException rejected) {
      return;
    }
    try {
      use(log);
    } catch (IOException reported) {
      assertThat(reported).message().isNotBlank();
    } finally {
      log.closeWithoutFlush();
    }
  }

  private static byte[] withValidChecksum(String file, byte[] content) {
    if (file.endsWith(".log")) {
      return BatchTarget.withValidChecksums(Unpooled.wrappedBuffer(content)).array();
    }
    boolean isChecksummed = content.length >= 6 && file.matches(".*(summary|snapshot|log-marks)");
    return isChecksummed
        ? ChecksummedFile.wrap(
            (short) 1, ByteBuffer.allocate(content.length).put(content, 6, content.length - 6))
        : content;
  }

  private static void use(PartitionLog log) throws IOException {
    log.dir().topicId();
    log.advanceHighWatermark(Long.MAX_VALUE);
    LogView view = log.view();
    assertThat(view.logStartOffset()).isBetween(0L, view.logEndOffset());
    for (long offset :
        List.of(view.logStartOffset(), view.logStartOffset() / 2 + view.logEndOffset() / 2)) {
      view.read(offset, view.logEndOffset(), 500, true).records().release();
      view.abortedTxnsBetween(offset, view.logEndOffset());
      log.endOffsetForEpoch(log.epochForOffset(offset));
    }
    view.offsetForTimestamp(0, view.logEndOffset());
    view.offsetOfMaxTimestamp(view.logEndOffset());
    log.close();
  }
}
