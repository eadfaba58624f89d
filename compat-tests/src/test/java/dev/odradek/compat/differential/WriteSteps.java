package dev.odradek.compat.differential;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.compat.Batch;
import dev.odradek.compat.Messages;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.wire.BufferedRecords;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Requests that change a log. Apache's client encodes the records. */
record WriteSteps(Cast cast, TransactionSteps transactions) {
  private enum Damage {
    WRONG_CRC,
    CUT_SHORT,
    TWO_BATCHES,
    TRAILING_ZEROS,
    BASE_OFFSET,
    MAGIC,
    COUNT,
    LAST_DELTA,
    MAX_TIMESTAMP,
    ATTRIBUTE,
    LENGTH
  }

  Step produce(int version) {
    String topic = cast.topic();
    int partition = cast.partition();
    TransactionSteps.Writer writer = transactions.writer();
    boolean hasProducer = version >= 3 && writer.id >= 0 && !cast.oneIn(4);
    byte magic = (byte) (cast.oneIn(40) ? cast.dice.nextInt(3) : version >= 3 ? 2 : version / 2);
    SimpleRecord[] records =
        Stream.generate(() -> record(magic))
            .limit(1 + cast.dice.nextInt(3))
            .toArray(SimpleRecord[]::new);
    var codec =
        Compression.of(
                cast.any("none", "none", "gzip", "snappy", "lz4", magic == 2 ? "zstd" : "none"))
            .build();
    var batch =
        new Batch(
            Unpooled.buffer()
                .writeBytes(MemoryRecords.withRecords(magic, codec, records).buffer()));
    String place = topic + partition;
    int sequence = writer.sequences.getOrDefault(place, 0);
    boolean isInOrder = !cast.oneIn(8);
    if (hasProducer && magic == 2) {
      batch.from(
          writer.id,
          writer.epoch + (cast.oneIn(20) ? cast.any(-1, 1) : 0),
          isInOrder ? sequence : sequence + cast.any(-2, -1, 1));
      if (writer.name != null) {
        batch.inTransaction();
      }
    }
    Damage damage = magic == 2 && cast.oneIn(8) ? cast.any(Damage.values()) : null;
    var data =
        new ProduceRequest.PartitionProduceData()
            .index(partition)
            .records(new BufferedRecords(damage == null ? batch.bytes() : damaged(batch, damage)));
    return Step.of(
            new ProduceRequest()
                .transactionalId(hasProducer ? writer.name : null)
                .acks((short) (hasProducer ? -1 : cast.any(-1, -1, 1, 1, 0)))
                .timeoutMs(30_000)
                .topicData(
                    List.of(
                        new ProduceRequest.TopicProduceData()
                            .name(topic)
                            .topicId(cast.idOf(topic))
                            .partitionData(List.of(data)))),
            ProduceResponse.class,
            reply -> {
              if (hasProducer && isInOrder && Messages.valuesIn(reply).contains(NONE)) {
                writer.sequences.put(place, sequence + records.length);
              }
            })
        .remarking(
            damage != null && hasProducer && writer.name != null
                ? damage + " IN_TRANSACTION"
                : damage);
  }

  private SimpleRecord record(byte magic) {
    long timestamp =
        cast.oneIn(40)
            ? cast.any(-1L, -5L, Cast.RECORD_TIME_MS * 2)
            : Cast.RECORD_TIME_MS + cast.dice.nextInt(10);
    Header[] headers =
        magic == 2 && cast.oneIn(4) ? new Header[] {new RecordHeader("h", bytes())} : new Header[0];
    return new SimpleRecord(Math.max(-1, timestamp), bytes(), bytes(), headers);
  }

  private byte[] bytes() {
    return cast.oneIn(8) ? null : cast.any("", "k", "value").getBytes(UTF_8);
  }

  private ByteBuf damaged(Batch batch, Damage damage) {
    ByteBuf bytes = batch.bytes();
    int step = cast.any(-1, 1);
    return switch (damage) {
      case WRONG_CRC -> bytes.setByte(Batch.MAX_TIMESTAMP_AT, 1);
      case CUT_SHORT -> bytes.writerIndex(cast.dice.nextInt(bytes.writerIndex()));
      case TWO_BATCHES -> bytes.writeBytes(bytes.copy());
      case TRAILING_ZEROS -> bytes.writeZero(cast.any(1, 20));
      case BASE_OFFSET -> bytes.setLong(0, 5);
      case MAGIC -> bytes.setByte(Batch.MAGIC_AT, cast.any(-1, 3));
      case COUNT ->
          batch
              .with(
                  each ->
                      each.setInt(Batch.RECORD_COUNT_AT, each.getInt(Batch.RECORD_COUNT_AT) + step))
              .bytes();
      case LAST_DELTA ->
          batch
              .with(
                  each ->
                      each.setInt(
                          Batch.LAST_OFFSET_DELTA_AT,
                          each.getInt(Batch.LAST_OFFSET_DELTA_AT) + step))
              .bytes();
      case MAX_TIMESTAMP ->
          batch
              .with(each -> each.setLong(Batch.MAX_TIMESTAMP_AT, Cast.RECORD_TIME_MS + 100L * step))
              .bytes();
      case ATTRIBUTE ->
          batch
              .with(
                  each ->
                      each.setShort(
                          Batch.ATTRIBUTES_AT,
                          each.getShort(Batch.ATTRIBUTES_AT) ^ (1 << cast.dice.nextInt(8))))
              .bytes();
      case LENGTH -> bytes.setInt(Batch.LENGTH_AT, bytes.getInt(Batch.LENGTH_AT) + step);
    };
  }

  Step deleteRecords() {
    var cut =
        new DeleteRecordsRequest.DeleteRecordsPartition()
            .partitionIndex(cast.partition())
            .offset(cast.dice.nextInt(-1, 6));
    return Step.of(
        new DeleteRecordsRequest()
            .timeoutMs(30_000)
            .topics(
                List.of(
                    new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(cast.topic())
                        .partitions(List.of(cut)))));
  }
}
