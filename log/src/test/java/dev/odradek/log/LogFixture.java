package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Slice;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A log on a faulty disk, whose background work runs when the test says so. */
final class LogFixture implements AutoCloseable {
  static final Uuid TOPIC_ID = new Uuid(1, 2);
  static final int OPEN_FILE_LIMIT = 6;

  final FaultyDisk disk = new FaultyDisk();
  final ManualClock clock = new ManualClock();
  final Path path;
  LogSettings settings = new LogSettings(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 100);
  int epoch;
  PartitionLog log;
  private final Queue<Runnable> background = new ArrayDeque<>();

  LogFixture(Path root) throws IOException {
    path = root.resolve("orders-0");
    new PartitionFolder(disk, path).create(TOPIC_ID);
    open();
  }

  void open() throws IOException {
    var context = new LogContext(new OpenFiles(disk, OPEN_FILE_LIMIT), clock, background::add);
    log = new PartitionLog(context, new PartitionFolder(disk, path));
    log.advanceHighWatermark(Long.MAX_VALUE);
  }

  void rollAtBytes(int segmentBytes) {
    settings = new LogSettings(segmentBytes, Long.MAX_VALUE, 0, 1 << 20, 100);
  }

  void runBackground() {
    while (!background.isEmpty()) {
      background.remove().run();
    }
  }

  void kill() {
    background.clear();
    log.abandon();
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
    return resealed(batch);
  }

  static BatchView resealed(BatchView batch) {
    var crc = new CRC32C();
    crc.update(batch.bytes().position(BatchView.CHECKSUMMED_FROM));
    batch.buffer().setInt(17, (int) crc.getValue());
    return batch;
  }

  Appended append(BatchView batch) throws IOException {
    Appended appended = log.append(batch, epoch, settings);
    log.advanceHighWatermark(Long.MAX_VALUE);
    return appended;
  }

  /**
   * Appends one record per batch, whose value is its offset and whose timestamp is ten times it.
   */
  void appendNumbered(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      long offset = log.view().endOffset();
      append(batch(offset * 10, Long.toString(offset)));
    }
  }

  static List<String> numbers(long from, long until) {
    return LongStream.range(from, until).mapToObj(Long::toString).toList();
  }

  static List<BatchView> take(Slice slice) throws IOException {
    ByteBuf bytes = Unpooled.wrappedBuffer(new byte[slice.records().sizeBytes()]).clear();
    slice.records().copyTo(bytes);
    slice.records().release();
    return BatchView.all(bytes);
  }

  /** Reads as a consumer does: a little at a time, from where the last read ended. */
  List<String> valuesFrom(long offset) throws IOException {
    List<String> values = new ArrayList<>();
    LogView view = log.view();
    while (offset < view.endOffset()) {
      List<BatchView> batches = take(view.read(offset, view.endOffset(), 500, true));
      assertThat(batches).as("batches at offset " + offset).isNotEmpty();
      for (BatchView batch : batches) {
        try (var records = new RecordReader(batch)) {
          while (records.next()) {
            if (records.offset() >= offset) {
              values.add(new String(records.value(), UTF_8));
            }
          }
        }
        offset = batch.lastOffset() + 1;
      }
    }
    return values;
  }

  List<Path> files(FileKind kind) throws IOException {
    return kind.offsetsAmong(disk.list(path)).stream().map(at -> kind.in(path, at)).toList();
  }

  List<Long> baseOffsets() {
    return log.view().segments().stream().map(Segment::baseOffset).toList();
  }

  @Override
  public void close() {
    log.abandon();
    assertThat(disk.openFiles()).as("files left open").isZero();
  }
}
