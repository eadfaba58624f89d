package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.transaction.TransactionRecord;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Fuzzes the records of the offsets topic and the transaction state topic. The input is a byte that
 * chooses the topic, the key's length, the key and the value. A record that is decoded must survive
 * being encoded and decoded again.
 */
record InternalRecordTarget(Path dir) implements FuzzTarget {
  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Path file : FuzzTarget.unpackReleasedData(dir).files()) {
      if (file.toString().matches(".*/__[a-z_]+-0/\\d+\\.log")) {
        for (BatchView batch : BatchView.all(Unpooled.wrappedBuffer(Files.readAllBytes(file)))) {
          try (var records = new RecordReader(batch)) {
            while (!batch.isControl() && records.next()) {
              byte[] key = records.key();
              ByteBuf seed =
                  Unpooled.buffer()
                      .writeBoolean(file.getParent().endsWith("__consumer_offsets-0"))
                      .writeByte(key.length)
                      .writeBytes(key);
              seeds.add(
                  ByteBufUtil.getBytes(
                      seed.writeBytes(Objects.requireNonNullElse(records.value(), new byte[0]))));
            }
          }
        }
      }
    }
    return seeds;
  }

  @Override
  public void run(byte[] input) {
    int valueAt = Math.min(input.length, 2 + Byte.toUnsignedInt(input[1]));
    byte[] key = Arrays.copyOfRange(input, 2, valueAt);
    byte[] value =
        valueAt == input.length ? null : Arrays.copyOfRange(input, valueAt, input.length);
    CoordinatorRecord read;
    try {
      read = decode(input[0] != 0, key, value);
    } catch (MalformedException unknown) {
      return;
    }
    assertThat(decode(input[0] != 0, read.key(), read.value()).key()).isEqualTo(read.key());
  }

  private static CoordinatorRecord decode(boolean isOfGroup, byte[] key, byte[] value) {
    return isOfGroup ? GroupRecord.decode(key, value) : TransactionRecord.decode(key, value);
  }
}
