package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateRecord;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.coordinator.record.StreamsGroupRecord;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.transaction.TransactionRecord;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import dev.odradek.protocol.message.ShareGroupMetadataValue;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.message.ShareSnapshotValue;
import dev.odradek.protocol.message.ShareUpdateValue;
import dev.odradek.protocol.message.StreamsGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.StreamsGroupMemberMetadataValue;
import dev.odradek.protocol.message.StreamsGroupMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTopologyValue;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Fuzzes the records of the coordinators' topics. The input is a byte that chooses the topic, the
 * key's length, the key and the value. A record that is decoded must survive being encoded and
 * decoded again.
 */
record InternalRecordTarget(Path dir) implements FuzzTarget {
  private static final int TRANSACTIONS = 0;
  private static final int GROUPS = 1;
  private static final int SHARE_STATE = 2;
  private static final Map<ShareGroupRecord.Type, Class<?>> SHARE_VALUES =
      Map.of(
          ShareGroupRecord.Type.MEMBER,
          ShareGroupMemberMetadataValue.class,
          ShareGroupRecord.Type.GROUP_EPOCH,
          ShareGroupMetadataValue.class,
          ShareGroupRecord.Type.ASSIGNMENT_EPOCH,
          ShareGroupTargetAssignmentMetadataValue.class,
          ShareGroupRecord.Type.MEMBER_TARGET,
          ShareGroupTargetAssignmentMemberValue.class,
          ShareGroupRecord.Type.MEMBER_ASSIGNMENT,
          ShareGroupCurrentMemberAssignmentValue.class,
          ShareGroupRecord.Type.PARTITIONS,
          ShareGroupStatePartitionMetadataValue.class);
  private static final Map<StreamsGroupRecord.Type, Class<?>> STREAMS_VALUES =
      Map.of(
          StreamsGroupRecord.Type.MEMBER,
          StreamsGroupMemberMetadataValue.class,
          StreamsGroupRecord.Type.GROUP_EPOCH,
          StreamsGroupMetadataValue.class,
          StreamsGroupRecord.Type.ASSIGNMENT_EPOCH,
          StreamsGroupTargetAssignmentMetadataValue.class,
          StreamsGroupRecord.Type.MEMBER_TARGET,
          StreamsGroupTargetAssignmentMemberValue.class,
          StreamsGroupRecord.Type.MEMBER_ASSIGNMENT,
          StreamsGroupCurrentMemberAssignmentValue.class,
          StreamsGroupRecord.Type.TOPOLOGY,
          StreamsGroupTopologyValue.class);

  @Override
  public List<byte[]> seeds() throws IOException, ReflectiveOperationException {
    List<byte[]> seeds = releasedRecords();
    for (var each : SHARE_VALUES.entrySet()) {
      seeds.add(
          seedOf(
              GROUPS, new ShareGroupRecord(each.getKey(), "group", "ann", empty(each.getValue()))));
    }
    for (var each : STREAMS_VALUES.entrySet()) {
      seeds.add(
          seedOf(
              GROUPS,
              new StreamsGroupRecord(each.getKey(), "group", "ann", empty(each.getValue()))));
    }
    var partition = new SharePartitionKey("group", new Uuid(7, 7), 0);
    for (var value : List.of(ShareSnapshotValue.class, ShareUpdateValue.class)) {
      seeds.add(seedOf(SHARE_STATE, new ShareStateRecord(partition, empty(value))));
    }
    return seeds;
  }

  private static Message empty(Class<?> type) throws ReflectiveOperationException {
    return (Message) type.getConstructor().newInstance();
  }

  private List<byte[]> releasedRecords() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Path file : FuzzTarget.unpackReleasedData(dir).files()) {
      if (file.toString().matches(".*/__[a-z_]+-0/\\d+\\.log")) {
        int topic = file.getParent().endsWith("__consumer_offsets-0") ? GROUPS : TRANSACTIONS;
        for (BatchView batch : BatchView.all(Unpooled.wrappedBuffer(Files.readAllBytes(file)))) {
          try (var records = new RecordReader(batch)) {
            while (!batch.isControl() && records.next()) {
              seeds.add(seedOf(topic, records.key(), records.value()));
            }
          }
        }
      }
    }
    return seeds;
  }

  private static byte[] seedOf(int topic, CoordinatorRecord record) {
    return seedOf(topic, record.key(), record.value());
  }

  private static byte[] seedOf(int topic, byte[] key, byte[] value) {
    return ByteBufUtil.getBytes(
        Unpooled.buffer()
            .writeByte(topic)
            .writeByte(key.length)
            .writeBytes(key)
            .writeBytes(Objects.requireNonNullElse(value, new byte[0])));
  }

  @Override
  public void run(byte[] input) {
    int valueAt = Math.min(input.length, 2 + Byte.toUnsignedInt(input[1]));
    byte[] key = Arrays.copyOfRange(input, 2, valueAt);
    byte[] value =
        valueAt == input.length ? null : Arrays.copyOfRange(input, valueAt, input.length);
    CoordinatorRecord read;
    try {
      read = decode(input[0], key, value);
    } catch (MalformedException unknown) {
      return;
    }
    assertThat(decode(input[0], read.key(), read.value()).key()).isEqualTo(read.key());
  }

  private static CoordinatorRecord decode(int topic, byte[] key, byte[] value) {
    return switch (topic) {
      case TRANSACTIONS -> TransactionRecord.decode(key, value);
      case SHARE_STATE -> ShareStateRecord.decode(key, value);
      default -> GroupRecord.decode(key, value);
    };
  }
}
