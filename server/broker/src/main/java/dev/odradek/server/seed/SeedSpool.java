package dev.odradek.server.seed;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.DiskFile;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.server.seed.SeedFiles.Seed;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parsed seeds, which can be read any number of times whatever becomes of their files. It keeps
 * the last chunk in memory and the others in a temporary file, which small seeds thus never need.
 */
final class SeedSpool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SeedSpool.class);
  private static final int CHUNK_BYTES = 1 << 20;
  private static final long REPORT_EVERY_RECORDS = 250_000;
  private static final long REPORT_EVERY_BYTES = 100 << 20;

  /** What the seeds of one topic have in common. */
  static final class Summary {
    final CRC32C checksum = new CRC32C();
    int highestPartition = -1;
    String highestPartitionFile = "";
    long highestPartitionLine;
    long oldestTimestamp = Long.MAX_VALUE;
  }

  private final Map<String, Summary> topics = new LinkedHashMap<>();
  private final SeedCodec codec = new SeedCodec();
  private final List<Integer> chunkSizes = new ArrayList<>();
  private final ByteBuf lastChunk = Unpooled.buffer();
  private @Nullable Path directory;
  private @Nullable DiskFile file;
  private long fileBytes;
  private long records;

  private SeedSpool() {}

  /** Reads the seeds, or throws {@link StartupException} with nothing left behind. */
  static SeedSpool of(List<Path> seeds) {
    var spool = new SeedSpool();
    try {
      SeedFiles.read(seeds, spool::add);
      return spool;
    } catch (RuntimeException e) {
      spool.close();
      throw e;
    }
  }

  private void add(Seed seed) {
    Summary summary = topics.computeIfAbsent(seed.topic(), name -> firstOfTopic(seed));
    int recordAt = codec.write(seed, lastChunk);
    summary.checksum.update(lastChunk.nioBuffer(recordAt, lastChunk.writerIndex() - recordAt));
    Integer partition = seed.line().partition();
    if (partition != null && partition > summary.highestPartition) {
      summary.highestPartition = partition;
      summary.highestPartitionFile = seed.file();
      summary.highestPartitionLine = seed.lineNumber();
    }
    Long timestamp = seed.line().timestamp();
    if (timestamp != null && timestamp != BatchView.NO_TIMESTAMP) {
      summary.oldestTimestamp = Math.min(summary.oldestTimestamp, timestamp);
    }
    long bytesBefore = fileBytes;
    if (lastChunk.readableBytes() >= CHUNK_BYTES) {
      moveLastChunkToFile();
    }
    if (isReportDue(++records, bytesBefore, fileBytes)) {
      LOG.info(
          "Read {} seed records, up to line {} of {}",
          records,
          seed.lineNumber(),
          quote(seed.file()));
    }
  }

  private static boolean isReportDue(long records, long bytesBefore, long bytes) {
    return records % REPORT_EVERY_RECORDS == 0
        || bytesBefore / REPORT_EVERY_BYTES != bytes / REPORT_EVERY_BYTES;
  }

  private Summary firstOfTopic(Seed seed) {
    try {
      ApiException.requireLegalTopicName(seed.topic());
    } catch (ApiException e) {
      throw seed.rejected(e.getMessage());
    }
    if (Topic.isInternal(seed.topic()) || seed.topic().equals(Topic.CLUSTER_METADATA)) {
      throw seed.rejected("Only brokers write to " + seed.topic() + ". Remove its records.");
    }
    return new Summary();
  }

  private void moveLastChunkToFile() {
    try {
      if (file == null) {
        directory = LocalDisk.newTemporaryDirectory();
        file = new LocalDisk().openOrCreate(directory.resolve("seeds"));
        // An open file stays readable without its name, and a process that is killed leaves
        // nothing.
        deleteDirectory();
      }
      file.write(lastChunk.nioBuffer(), fileBytes);
    } catch (IOException e) {
      throw unusable(e);
    }
    chunkSizes.add(lastChunk.readableBytes());
    fileBytes += lastChunk.readableBytes();
    lastChunk.clear();
  }

  private void deleteDirectory() {
    try {
      if (directory != null) {
        new LocalDisk().deleteTree(directory);
        directory = null;
      }
    } catch (IOException e) {
      LOG.debug(
          "Cannot delete {}, which Windows allows only once its file is closed", directory, e);
    }
  }

  private static StartupException unusable(IOException cause) {
    return new StartupException(
        "Cannot keep the seeds in a temporary file (%s). Make room in java.io.tmpdir, or let this user write there."
            .formatted(cause),
        cause);
  }

  /** Returns the topics that have seeds, in the order in which they first appear. */
  Map<String, Summary> topics() {
    return topics;
  }

  /**
   * Passes every seed to the target, in order. {@code verb} starts the lines that show progress.
   */
  void forEach(String verb, Consumer<Seed> target) {
    long position = 0;
    long visited = 0;
    long reportedPosition = 0;
    for (int index = 0; index <= chunkSizes.size(); index++) {
      ByteBuf chunk =
          index < chunkSizes.size()
              ? readChunk(position, chunkSizes.get(index))
              : lastChunk.slice();
      position += chunk.readableBytes();
      while (chunk.isReadable()) {
        target.accept(codec.read(chunk));
        if (isReportDue(++visited, reportedPosition, position)) {
          LOG.info("{} {} of {} seed records", verb, visited, records);
          reportedPosition = position;
        }
      }
    }
  }

  private ByteBuf readChunk(long position, int sizeBytes) {
    byte[] bytes = new byte[sizeBytes];
    try {
      requireNonNull(file).read(ByteBuffer.wrap(bytes), position);
    } catch (IOException e) {
      throw unusable(e);
    }
    return Unpooled.wrappedBuffer(bytes);
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw unusable(e);
    } finally {
      deleteDirectory();
    }
  }
}
