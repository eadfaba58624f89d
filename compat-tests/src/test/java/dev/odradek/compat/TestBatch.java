package dev.odradek.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** The bytes of a v2 record batch, which a test may modify in any way, also to make it invalid. */
public record TestBatch(ByteBuf bytes) {
  public static final int LENGTH_AT = 8;
  public static final int MAGIC_AT = 16;
  public static final int ATTRIBUTES_AT = 21;
  public static final int LAST_OFFSET_DELTA_AT = 23;
  public static final int MAX_TIMESTAMP_AT = 35;
  public static final int PRODUCER_ID_AT = 43;
  public static final int RECORD_COUNT_AT = 57;

  public static TestBatch of(String... values) {
    return of(Compression.NONE, values);
  }

  public static TestBatch of(Compression compression, String... values) {
    var builder = new BatchBuilder(compression);
    Stream.of(values)
        .forEach(value -> builder.add(System.currentTimeMillis(), null, value.getBytes(UTF_8)));
    return of(builder);
  }

  public static TestBatch of(BatchBuilder builder) {
    return new TestBatch(builder.build().buffer());
  }

  /**
   * Builds a batch in which each record is given as {@code key=value}, or as a key alone for a
   * tombstone.
   */
  public static TestBatch keyed(Compression compression, long timestamp, String... records) {
    var builder = new BatchBuilder(compression);
    for (String record : records) {
      String[] parts = record.split("=", 2);
      builder.add(
          timestamp, parts[0].getBytes(UTF_8), parts.length == 1 ? null : parts[1].getBytes(UTF_8));
    }
    return of(builder);
  }

  static List<String> keyedRecords(BatchView batch) {
    List<String> records = new ArrayList<>();
    try (var reader = new RecordReader(batch)) {
      while (reader.next()) {
        records.add(
            Stream.of(reader.key(), reader.value())
                .filter(Objects::nonNull)
                .map(part -> new String(part, UTF_8))
                .collect(joining("=")));
      }
    }
    return records;
  }

  public static TestBatch at(Compression compression, long... timestamps) {
    var builder = new BatchBuilder(compression);
    LongStream.of(timestamps).forEach(timestamp -> builder.add(timestamp, null, new byte[1]));
    return of(builder);
  }

  /** Applies the change to the bytes, and then recomputes the CRC. */
  public TestBatch modify(java.util.function.Consumer<ByteBuf> change) {
    change.accept(bytes);
    var crc = new CRC32C();
    crc.update(bytes.nioBuffer(ATTRIBUTES_AT, bytes.readableBytes() - ATTRIBUTES_AT));
    bytes.setInt(MAGIC_AT + 1, (int) crc.getValue());
    return this;
  }

  public TestBatch withProducer(long producerId, int epoch, int sequence) {
    return modify(
        each ->
            each.setLong(PRODUCER_ID_AT, producerId)
                .setShort(PRODUCER_ID_AT + 8, epoch)
                .setInt(PRODUCER_ID_AT + 10, sequence));
  }

  public TestBatch inTransaction() {
    return modify(each -> each.setShort(ATTRIBUTES_AT, each.getShort(ATTRIBUTES_AT) | 0x10));
  }

  /** Returns a batch with this header and with records that the caller has already compressed. */
  public TestBatch withPayload(Compression compression, byte[] payload) {
    ByteBuf whole =
        Unpooled.buffer().writeBytes(bytes, 0, BatchView.HEADER_BYTES).writeBytes(payload);
    return new TestBatch(whole)
        .modify(
            each ->
                each.setInt(LENGTH_AT, each.readableBytes() - 12)
                    .setShort(ATTRIBUTES_AT, compression.id()));
  }

  public byte[] payload() {
    return ByteBufUtil.getBytes(
        bytes, BatchView.HEADER_BYTES, bytes.readableBytes() - BatchView.HEADER_BYTES);
  }

  /** Returns the complete batches among fetched records, without a truncated last one. */
  public static List<BatchView> batchesIn(Records records) {
    return BatchView.all(((BufferedRecords) records).buffer());
  }

  public static List<String> values(Records records) {
    List<String> values = new ArrayList<>();
    for (BatchView batch : batchesIn(records)) {
      assertThat(batch.isChecksumValid()).as("the CRC").isTrue();
      try (var reader = new RecordReader(batch)) {
        while (reader.next()) {
          values.add(new String(reader.value(), UTF_8));
        }
      }
    }
    return values;
  }
}
