package dev.odradek.assurance.differential;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.compat.TestBatch;
import dev.odradek.integration.MessageReflection;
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

/** Generates requests that change a log. Apache Kafka's client encodes the records. */
record WriteRequests(EpisodeContext context, TransactionRequests transactions) {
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

  GeneratedRequest produce(int version) {
    String topic = context.topic();
    int partition = context.partition();
    TransactionRequests.Writer writer = transactions.writer();
    boolean hasProducer = version >= 3 && writer.id >= 0 && !context.oneIn(4);
    byte magic =
        (byte) (context.oneIn(40) ? context.random.nextInt(3) : version >= 3 ? 2 : version / 2);
    SimpleRecord[] records =
        Stream.generate(() -> record(magic))
            .limit(1 + context.random.nextInt(3))
            .toArray(SimpleRecord[]::new);
    var codec =
        Compression.of(
                context.any("none", "none", "gzip", "snappy", "lz4", magic == 2 ? "zstd" : "none"))
            .build();
    var batch =
        new TestBatch(
            Unpooled.buffer()
                .writeBytes(MemoryRecords.withRecords(magic, codec, records).buffer()));
    String place = topic + partition;
    int sequence = writer.sequences.getOrDefault(place, 0);
    boolean isInOrder = !context.oneIn(8);
    if (hasProducer && magic == 2) {
      batch.withProducer(
          writer.id,
          writer.epoch + (context.oneIn(20) ? context.any(-1, 1) : 0),
          isInOrder ? sequence : sequence + context.any(-2, -1, 1));
      if (writer.name != null) {
        batch.inTransaction();
      }
    }
    Damage damage = magic == 2 && context.oneIn(8) ? context.any(Damage.values()) : null;
    var data =
        new ProduceRequest.PartitionProduceData()
            .index(partition)
            .records(new BufferedRecords(damage == null ? batch.bytes() : damaged(batch, damage)));
    return GeneratedRequest.of(
            new ProduceRequest()
                .transactionalId(hasProducer ? writer.name : null)
                .acks((short) (hasProducer ? -1 : context.any(-1, -1, 1, 1, 0)))
                .timeoutMs(30_000)
                .topicData(
                    List.of(
                        new ProduceRequest.TopicProduceData()
                            .name(topic)
                            .topicId(context.idOf(topic))
                            .partitionData(List.of(data)))),
            ProduceResponse.class,
            response -> {
              if (hasProducer && isInOrder && MessageReflection.valuesIn(response).contains(NONE)) {
                writer.sequences.put(place, sequence + records.length);
              }
            })
        .withRemark(
            damage != null && hasProducer && writer.name != null
                ? damage + " IN_TRANSACTION"
                : damage);
  }

  private SimpleRecord record(byte magic) {
    long timestamp =
        context.oneIn(40)
            ? context.any(-1L, -5L, EpisodeContext.RECORD_TIME_MS * 2)
            : EpisodeContext.RECORD_TIME_MS + context.random.nextInt(10);
    Header[] headers =
        magic == 2 && context.oneIn(4)
            ? new Header[] {new RecordHeader("h", bytes())}
            : new Header[0];
    return new SimpleRecord(Math.max(-1, timestamp), bytes(), bytes(), headers);
  }

  private byte[] bytes() {
    return context.oneIn(8) ? null : context.any("", "k", "value").getBytes(UTF_8);
  }

  private ByteBuf damaged(TestBatch batch, Damage damage) {
    ByteBuf bytes = batch.bytes();
    int step = context.any(-1, 1);
    return switch (damage) {
      case WRONG_CRC -> bytes.setByte(TestBatch.MAX_TIMESTAMP_AT, 1);
      case CUT_SHORT -> bytes.writerIndex(context.random.nextInt(bytes.writerIndex()));
      case TWO_BATCHES -> bytes.writeBytes(bytes.copy());
      case TRAILING_ZEROS -> bytes.writeZero(context.any(1, 20));
      case BASE_OFFSET -> bytes.setLong(0, 5);
      case MAGIC -> bytes.setByte(TestBatch.MAGIC_AT, context.any(-1, 3));
      case COUNT ->
          batch
              .modify(
                  each ->
                      each.setInt(
                          TestBatch.RECORD_COUNT_AT, each.getInt(TestBatch.RECORD_COUNT_AT) + step))
              .bytes();
      case LAST_DELTA ->
          batch
              .modify(
                  each ->
                      each.setInt(
                          TestBatch.LAST_OFFSET_DELTA_AT,
                          each.getInt(TestBatch.LAST_OFFSET_DELTA_AT) + step))
              .bytes();
      case MAX_TIMESTAMP ->
          batch
              .modify(
                  each ->
                      each.setLong(
                          TestBatch.MAX_TIMESTAMP_AT, EpisodeContext.RECORD_TIME_MS + 100L * step))
              .bytes();
      case ATTRIBUTE ->
          batch
              .modify(
                  each ->
                      each.setShort(
                          TestBatch.ATTRIBUTES_AT,
                          each.getShort(TestBatch.ATTRIBUTES_AT)
                              ^ (1 << context.random.nextInt(8))))
              .bytes();
      case LENGTH -> bytes.setInt(TestBatch.LENGTH_AT, bytes.getInt(TestBatch.LENGTH_AT) + step);
    };
  }

  GeneratedRequest deleteRecords() {
    var cut =
        new DeleteRecordsRequest.DeleteRecordsPartition()
            .partitionIndex(context.partition())
            .offset(context.random.nextInt(-1, 6));
    return GeneratedRequest.of(
        new DeleteRecordsRequest()
            .timeoutMs(30_000)
            .topics(
                List.of(
                    new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(context.topic())
                        .partitions(List.of(cut)))));
  }
}
