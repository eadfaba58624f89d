package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.compression.CompressionCodec;
import dev.odradek.protocol.legacy.MessageSetWriter;
import dev.odradek.protocol.record.BatchValidationConfig;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.protocol.validation.LogValidator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/**
 * Fuzzes the validation of produced records. The input is a batch or an old message set, whose
 * checksums are corrected first. If the broker accepts it, Apache Kafka's client must read the same
 * records from it as the broker does.
 */
final class BatchTarget implements FuzzTarget {
  private static final int MAX_BYTES = 1 << 20;

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte magic = 0; magic <= 2; magic++) {
      for (String codec : List.of("none", "gzip", "snappy", "lz4", magic == 2 ? "zstd" : "none")) {
        var headers =
            magic == 2
                ? new org.apache.kafka.common.header.Header[] {
                  new org.apache.kafka.common.header.internals.RecordHeader("h", new byte[1])
                }
                : Record.EMPTY_HEADERS;
        seeds.add(
            FuzzTarget.input(
                0,
                Utils.toArray(
                    MemoryRecords.withRecords(
                            magic,
                            org.apache.kafka.common.compress.Compression.of(codec).build(),
                            new SimpleRecord(5, new byte[1], null, headers),
                            new SimpleRecord(4, null, new byte[100]))
                        .buffer())));
      }
    }
    return seeds;
  }

  @Override
  public void run(byte[] input) throws IOException {
    ByteBuf records =
        withValidChecksums(Unpooled.directBuffer().writeBytes(input, 1, input.length - 1));
    CompressionCodec codec =
        (input[0] & 1) == 0 ? null : CompressionCodec.withDefaultLevel(Compression.LZ4);
    var rules =
        new BatchValidationConfig(
            MAX_BYTES,
            MAX_BYTES,
            (input[0] & 2) != 0,
            (input[0] & 4) != 0,
            Long.MAX_VALUE,
            Long.MAX_VALUE,
            codec);
    try {
      int version =
          records.readableBytes() > TestBatch.MAGIC_AT && records.getByte(TestBatch.MAGIC_AT) == 2
              ? 13
              : 2;
      if (new LogValidator(rules, version, 1000).validateAndConvert(records, Long.MAX_VALUE)
          instanceof ValidationResult.Accepted accepted) {
        accepted.batch().assignOffsetAndEpoch(0, 0);
        assertReadable(accepted.batch());
      }
    } finally {
      records.release();
    }
  }

  private static void assertReadable(BatchView batch) throws IOException {
    List<String> ours = new ArrayList<>();
    try (var reader = new RecordReader(batch)) {
      while (reader.next()) {
        ours.add(reader.offset() + Arrays.toString(reader.key()) + Arrays.hashCode(reader.value()));
      }
    }
    assertThat(ours).hasSize(batch.recordCount()).isEqualTo(readByApache(batch.bytes()));
    ByteBuf converted = Unpooled.buffer();
    MessageSetWriter.write(
        batch, 0, 1, message -> converted.writeBytes(message.duplicate()).isReadable());
    assertThat(readByApache(converted.nioBuffer())).isEqualTo(ours);
  }

  private static List<String> readByApache(ByteBuffer bytes) {
    List<String> read = new ArrayList<>();
    for (RecordBatch batch : MemoryRecords.readableRecords(bytes.slice()).batches()) {
      batch.ensureValid();
      batch.forEach(
          record ->
              read.add(
                  record.offset()
                      + Arrays.toString(Utils.toNullableArray(record.key()))
                      + Arrays.hashCode(Utils.toNullableArray(record.value()))));
    }
    return read;
  }

  /** Gives each complete batch or message its correct CRC, which a fuzzer would seldom find. */
  static ByteBuf withValidChecksums(ByteBuf bytes) {
    for (int at = 0; at + TestBatch.ATTRIBUTES_AT < bytes.writerIndex(); ) {
      long end = at + 12L + bytes.getInt(at + TestBatch.LENGTH_AT);
      if (end < at + TestBatch.ATTRIBUTES_AT || end > bytes.writerIndex()) {
        break;
      }
      boolean isBatch = bytes.getByte(at + TestBatch.MAGIC_AT) == BatchView.MAGIC;
      int from = at + (isBatch ? TestBatch.ATTRIBUTES_AT : TestBatch.MAGIC_AT);
      Checksum crc = isBatch ? new CRC32C() : new CRC32();
      crc.update(bytes.nioBuffer(from, (int) end - from));
      bytes.setInt(from - Integer.BYTES, (int) crc.getValue());
      at = (int) end;
    }
    return bytes;
  }
}
