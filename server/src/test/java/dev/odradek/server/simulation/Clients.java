package dev.odradek.server.simulation;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.DeleteRecordsResponse;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.BufferedRecords;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * One partition's users: an idempotent producer, one that asks only the leader, a consumer, and
 * others that come for a while.
 */
final class Clients {
  private final Site site;
  private final Timeline timeline;
  private final Ledger ledger;
  private final Uuid topicId;
  private int sequence;
  private int pipelinedWrites;
  private long acknowledgedOffset;
  private int hastyWrites;
  boolean areWriting = true;

  Clients(Site site, Ledger ledger) {
    this.site = site;
    this.ledger = ledger;
    timeline = site.timeline;
    topicId = site.truth().idOf(Site.TOPIC);
    writeSafely(1);
    writeHastily();
    consume();
  }

  int acknowledged() {
    return sequence;
  }

  private int anyLeader() {
    return site.anyLeaderOf(ledger.name);
  }

  static BatchView withSequence(BatchView batch, int sequence) {
    batch.buffer().setInt(53, sequence);
    var crc = new CRC32C();
    crc.update(batch.bytes().position(BatchView.CHECKSUMMED_FROM));
    batch.buffer().setInt(17, (int) crc.getValue());
    return batch;
  }

  static ProduceRequest produceRequest(Uuid topicId, int partition, BatchView batch, int acks) {
    var data =
        new ProduceRequest.PartitionProduceData()
            .index(partition)
            .records(new BufferedRecords(batch.buffer()));
    return new ProduceRequest()
        .acks((short) acks)
        .timeoutMs(500)
        .topicData(
            List.of(
                new ProduceRequest.TopicProduceData()
                    .topicId(topicId)
                    .partitionData(List.of(data))));
  }

  static FetchRequest fetchRequest(Uuid topicId, int partition, long offset) {
    var position =
        new FetchRequest.FetchPartition()
            .partition(partition)
            .fetchOffset(offset)
            .partitionMaxBytes(1000);
    return new FetchRequest()
        .topics(
            List.of(new FetchRequest.FetchTopic().topicId(topicId).partitions(List.of(position))));
  }

  private void writeSafely(int count) {
    List<String> values =
        IntStream.range(sequence, sequence + count).mapToObj(i -> "idempotent-" + i).toList();
    BatchView batch = batchOf(values);
    batch.buffer().setLong(43, Long.MAX_VALUE).setShort(51, 0);
    produce(
        withSequence(batch, sequence),
        -1,
        offset -> {
          if (offset < 0) {
            site.later(60, () -> writeSafely(count));
            return;
          }
          IntStream.range(0, count)
              .forEach(i -> ledger.checkSeen("A producer", offset + i, values.get(i)));
          sequence += count;
          acknowledgedOffset = offset;
          site.later(60, () -> writeSafely(1 + timeline.random.nextInt(3)));
        });
  }

  private void writeHastily() {
    produce(
        batchOf(List.of("hasty-" + hastyWrites++)),
        1,
        offset -> site.later(120, this::writeHastily));
  }

  /**
   * Writes as librdkafka does by default: with acks=all, no idempotence, and a great many requests
   * in flight, each nearly as large as a follower's fetch.
   */
  void pipeline(long forMs, Consumer<ErrorCode> onAnswer) {
    Connection link = site.connect(timeline.world, anyLeader());
    long untilMs = timeline.nowMs() + forMs;
    timeline.world.schedule(forMs, link::close);
    IntStream.range(0, (int) Math.min(100, forMs)).forEach(i -> send(link, untilMs, onAnswer));
  }

  private void send(Connection link, long untilMs, Consumer<ErrorCode> onAnswer) {
    String value = "pipelined-" + pipelinedWrites++ + ".".repeat(200);
    link.call(
        ApiKey.PRODUCE,
        produceRequest(topicId, ledger.name.partition(), batchOf(List.of(value)), -1),
        response -> {
          var answer = answerIn((ProduceResponse) response);
          if (answer.errorCode() == NONE) {
            ledger.checkSeen("A pipelining producer", answer.baseOffset(), value);
          }
          onAnswer.accept(answer.errorCode());
          if (timeline.nowMs() < untilMs) {
            send(link, untilMs, onAnswer);
          }
          return answer;
        });
  }

  private static ProduceResponse.PartitionProduceResponse answerIn(ProduceResponse response) {
    return response.responses().get(0).partitionResponses().get(0);
  }

  /** A new producer gets its id from the broker, and writes one record. */
  void writeAsNewProducer(int brokerId, Runnable whenAcknowledged) {
    site.call(
        brokerId,
        ApiKey.INIT_PRODUCER_ID,
        new InitProducerIdRequest().transactionalId(null),
        InitProducerIdResponse.class,
        response -> {
          if (response == null || response.errorCode() != NONE) {
            site.later(60, () -> writeAsNewProducer(brokerId, whenAcknowledged));
          } else {
            writeOnce(response.producerId(), "new-at-" + timeline.steps(), whenAcknowledged);
          }
        });
  }

  private void writeOnce(long producerId, String value, Runnable whenAcknowledged) {
    BatchView batch = batchOf(List.of(value));
    batch.buffer().setLong(43, producerId).setShort(51, 0);
    produce(
        withSequence(batch, 0),
        -1,
        offset -> {
          if (offset < 0) {
            site.later(60, () -> writeOnce(producerId, value, whenAcknowledged));
          } else {
            ledger.checkSeen("A new producer", offset, value);
            whenAcknowledged.run();
          }
        });
  }

  private BatchView batchOf(List<String> values) {
    var builder = new BatchBuilder(Compression.NONE);
    values.forEach(value -> builder.add(timeline.world.wallMs(), null, value.getBytes(UTF_8)));
    return builder.build();
  }

  /** The outcome is the batch's offset, or -1. */
  private void produce(BatchView batch, int acks, LongConsumer outcome) {
    if (!areWriting) {
      return;
    }
    site.call(
        anyLeader(),
        ApiKey.PRODUCE,
        produceRequest(topicId, ledger.name.partition(), batch, acks),
        ProduceResponse.class,
        response -> {
          var answer = response == null ? null : answerIn(response);
          if (answer != null && answer.errorCode() == OUT_OF_ORDER_SEQUENCE_NUMBER) {
            throw new AssertionError(
                ledger.name + ": a stock producer would now send a copy of its batch");
          }
          outcome.accept(answer == null ? -1 : answer.baseOffset());
        });
  }

  private void consume() {
    site.call(
        anyLeader(),
        ApiKey.FETCH,
        fetchRequest(
            topicId,
            ledger.name.partition(),
            Math.max(0, ledger.size() - timeline.random.nextInt(5))),
        FetchResponse.class,
        response -> {
          if (response != null
              && response.responses().get(0).partitions().get(0).records()
                  instanceof BufferedRecords records) {
            BatchView.all(records.buffer()).forEach(this::checkConsumed);
          }
          site.later(200, this::consume);
        });
  }

  private void checkConsumed(BatchView batch) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        ledger.checkSeen("A consumer", records.offset(), new String(records.value(), UTF_8));
      }
    }
  }

  /** It spares the latest batch, whose retry a replica could otherwise no longer recognize. */
  void deleteOldRecords() {
    var asked =
        new DeleteRecordsRequest.DeleteRecordsPartition()
            .partitionIndex(ledger.name.partition())
            .offset(Math.max(0, acknowledgedOffset - timeline.random.nextInt(10)));
    var request =
        new DeleteRecordsRequest()
            .timeoutMs(500)
            .topics(
                List.of(
                    new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(Site.TOPIC)
                        .partitions(List.of(asked))));
    site.call(
        anyLeader(), ApiKey.DELETE_RECORDS, request, DeleteRecordsResponse.class, response -> {});
  }
}
