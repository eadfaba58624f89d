package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.compaction.LogCleaner;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.VerificationGuard;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A log on a faulty disk, whose background work runs when the test says so. */
final class LogFixture implements AutoCloseable {
  static final Uuid TOPIC_ID = new Uuid(1, 2);
  static final int OPEN_FILE_LIMIT = 6;

  final FaultyDisk disk = new FaultyDisk();
  final ManualClock clock = new ManualClock();
  Path path;
  LogConfig config = config(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 100);
  int epoch;

  /** A change takes effect the next time that the log is opened. */
  ProducerBudget budget = new ProducerBudget(Long.MAX_VALUE);

  PartitionLog log;
  private final Queue<Runnable> background = new ArrayDeque<>();

  LogFixture(Path root) throws IOException {
    path = root.resolve("orders-0");
    new PartitionDir(disk, path).create(TOPIC_ID);
    open();
  }

  void open() throws IOException {
    var resources =
        new LogResources(new OpenFileCache(disk, OPEN_FILE_LIMIT), clock, background::add, budget);
    log = new PartitionLog(resources, new PartitionDir(disk, path));
    log.advanceHighWatermark(Long.MAX_VALUE);
  }

  void rollAtBytes(int segmentBytes) {
    config = config(segmentBytes, Long.MAX_VALUE, 0, 1 << 20, 100);
  }

  /** Returns a config with no forced flushes. */
  static LogConfig config(
      int segmentBytes, long segmentMs, long jitterMs, int indexBytes, int indexIntervalBytes) {
    return new LogConfig(
        segmentBytes,
        segmentMs,
        jitterMs,
        indexBytes,
        indexIntervalBytes,
        Long.MAX_VALUE,
        Long.MAX_VALUE);
  }

  void roll() throws IOException {
    if (log.view().activeSegment() != null && log.view().activeSegment().bounds().sizeBytes() > 0) {
      log.maintenance().roll(log.view().activeSegment());
    }
  }

  void enforceRetention(long retentionMs, long retentionBytes) throws IOException {
    new LogRetention(
            log, new CleanupPolicy(retentionMs, retentionBytes, false, 0, 0, Long.MAX_VALUE, 0))
        .enforce();
  }

  /** Cleans the log if anything is dirty, and keeps tombstones for a second. */
  void compact() throws IOException {
    compact(new CleanupPolicy(-1, -1, true, 0, 0, Long.MAX_VALUE, 1000));
  }

  void compact(CleanupPolicy policy) throws IOException {
    new LogCleaner(log, policy, config, Long.MAX_VALUE).cleanIfNeeded();
  }

  /** Builds a batch. Each record is {@code key=value}, or a key alone for its tombstone. */
  BatchView keyedBatch(Compression compression, String... records) {
    var builder = new BatchBuilder(compression);
    for (String record : records) {
      String[] parts = record.split("=", 2);
      builder.add(
          clock.wallMs(),
          parts[0].getBytes(UTF_8),
          parts.length == 1 ? null : parts[1].getBytes(UTF_8));
    }
    return builder.build();
  }

  void put(String... records) throws IOException {
    append(keyedBatch(Compression.NONE, records));
  }

  /**
   * Returns all batches, read as a consumer does: a little at a time, from where the last read
   * ended.
   */
  List<BatchView> batchesFrom(long offset) throws IOException {
    List<BatchView> all = new ArrayList<>();
    LogView view = log.view();
    while (offset < view.logEndOffset()) {
      List<BatchView> batches = readAndRelease(view.read(offset, view.logEndOffset(), 500, true));
      assertThat(batches)
          .as("batches at offset " + offset)
          .isNotEmpty()
          .allMatch(BatchView::isChecksumValid);
      all.addAll(batches);
      offset = batches.get(batches.size() - 1).lastOffset() + 1;
    }
    return all;
  }

  /** Returns every record by its offset, in the form that {@link #keyedBatch} takes. */
  SortedMap<Long, String> records() throws IOException {
    return recordsFrom(log.view().logStartOffset());
  }

  private SortedMap<Long, String> recordsFrom(long offset) throws IOException {
    SortedMap<Long, String> all = new TreeMap<>();
    for (BatchView batch : batchesFrom(offset)) {
      try (var records = new RecordReader(batch)) {
        while (records.next()) {
          byte[] key = records.key();
          byte[] value = records.value();
          all.put(
              records.offset(),
              Stream.of(key, value)
                  .filter(Objects::nonNull)
                  .map(part -> new String(part, UTF_8))
                  .collect(joining("=")));
        }
      }
    }
    return all.tailMap(offset);
  }

  void runBackground() {
    while (!background.isEmpty()) {
      background.remove().run();
    }
  }

  void crash() {
    background.clear();
    log.closeWithoutFlush();
  }

  void restart() throws IOException {
    log.close();
    open();
  }

  static BatchView batch(long timestamp, String... values) {
    var builder = new BatchBuilder(Compression.NONE);
    Stream.of(values).forEach(value -> builder.add(timestamp, null, value.getBytes(UTF_8)));
    return builder.build();
  }

  static BatchView sentBy(long producerId, int producerEpoch, int sequence, BatchView batch) {
    batch.buffer().setLong(43, producerId).setShort(51, producerEpoch).setInt(53, sequence);
    return withUpdatedChecksum(batch);
  }

  static BatchView withUpdatedChecksum(BatchView batch) {
    var crc = new CRC32C();
    crc.update(batch.bytes().position(BatchView.CHECKSUMMED_FROM));
    batch.buffer().setInt(17, (int) crc.getValue());
    return batch;
  }

  AppendResult append(BatchView batch) throws IOException {
    AppendResult appended =
        log.append(
            batch, new VerificationGuard(epoch, log.view().logEndOffset(), false), epoch, config);
    log.advanceHighWatermark(Long.MAX_VALUE);
    return appended;
  }

  /**
   * Appends one record per batch, whose value is its offset and whose timestamp is ten times it.
   */
  void appendNumbered(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      long offset = log.view().logEndOffset();
      append(batch(offset * 10, Long.toString(offset)));
    }
  }

  static List<String> numbers(long from, long until) {
    return LongStream.range(from, until).mapToObj(Long::toString).toList();
  }

  static List<BatchView> readAndRelease(LogSlice slice) throws IOException {
    ByteBuf bytes = Unpooled.wrappedBuffer(new byte[slice.records().sizeBytes()]).clear();
    slice.records().copyTo(bytes, 0, slice.records().sizeBytes());
    slice.records().release();
    return BatchView.all(bytes);
  }

  List<String> valuesFrom(long offset) throws IOException {
    return List.copyOf(recordsFrom(offset).values());
  }

  List<Path> files(LogFileType kind) throws IOException {
    return kind.offsetsAmong(disk.list(path)).stream().map(at -> kind.in(path, at)).toList();
  }

  List<Long> baseOffsets() {
    return log.view().segments().stream().map(LogSegment::baseOffset).toList();
  }

  @Override
  public void close() {
    log.closeWithoutFlush();
    assertThat(disk.openFiles()).as("files left open").isZero();
  }
}
