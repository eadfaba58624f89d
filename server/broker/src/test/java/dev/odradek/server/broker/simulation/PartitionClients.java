package dev.odradek.server.broker.simulation;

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
 * The clients of one partition: an idempotent producer, a producer with {@code acks=1}, a consumer,
 * and others that come for a while.
 */
final class PartitionClients {
  private final SimulatedCluster cluster;
  private final EventScheduler scheduler;
  private final CommittedLogChecker checker;
  private final Uuid topicId;
  private int sequence;
  private int pipelinedWrites;
  private long acknowledgedOffset;
  private long deletedBeforeOffset;
  private int leaderAckWrites;
  boolean areWriting = true;

  PartitionClients(SimulatedCluster cluster, CommittedLogChecker checker) {
    this.cluster = cluster;
    this.checker = checker;
    scheduler = cluster.scheduler;
    topicId = cluster.storedMetadata().topicId(SimulatedCluster.TOPIC);
    writeIdempotently(1);
    writeWithLeaderAck();
    consume();
  }

  int acknowledged() {
    return sequence;
  }

  DeliveryChecker.Duty dutyAt(long offset) {
    return offset < deletedBeforeOffset
        ? DeliveryChecker.Duty.EITHER
        : DeliveryChecker.Duty.DELIVER;
  }

  private int anyLeader() {
    return cluster.anyLeaderOf(checker.name);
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

  private void writeIdempotently(int count) {
    List<String> values =
        IntStream.range(sequence, sequence + count).mapToObj(i -> "idempotent-" + i).toList();
    BatchView batch = batchOf(values);
    batch.buffer().setLong(43, Long.MAX_VALUE).setShort(51, 0);
    produce(
        withSequence(batch, sequence),
        -1,
        offset -> {
          if (offset < 0) {
            cluster.later(60, () -> writeIdempotently(count));
            return;
          }
          IntStream.range(0, count)
              .forEach(i -> checker.checkSeen("A producer", offset + i, values.get(i)));
          sequence += count;
          acknowledgedOffset = offset;
          cluster.later(60, () -> writeIdempotently(1 + scheduler.random.nextInt(3)));
        });
  }

  private void writeWithLeaderAck() {
    produce(
        batchOf(List.of("hasty-" + leaderAckWrites++)),
        1,
        offset -> cluster.later(120, this::writeWithLeaderAck));
  }

  /**
   * Produces as librdkafka does by default: with acks=all, no idempotence, and very many requests
   * in flight, each nearly as large as a follower's fetch.
   */
  void pipeline(long forMs, Consumer<ErrorCode> onResponse) {
    SimulatedConnection connection = cluster.connect(scheduler.world, anyLeader());
    long untilMs = scheduler.nowMs() + forMs;
    scheduler.world.schedule(forMs, connection::close);
    IntStream.range(0, (int) Math.min(100, forMs))
        .forEach(i -> send(connection, untilMs, onResponse));
  }

  private void send(SimulatedConnection connection, long untilMs, Consumer<ErrorCode> onResponse) {
    String value = "pipelined-" + pipelinedWrites++ + ".".repeat(200);
    connection.send(
        ApiKey.PRODUCE,
        produceRequest(topicId, checker.name.partition(), batchOf(List.of(value)), -1),
        response -> {
          var result = partitionResponse((ProduceResponse) response);
          if (result.errorCode() == NONE) {
            checker.checkSeen("A pipelining producer", result.baseOffset(), value);
          }
          onResponse.accept(result.errorCode());
          if (scheduler.nowMs() < untilMs) {
            send(connection, untilMs, onResponse);
          }
          return result;
        });
  }

  private static ProduceResponse.PartitionProduceResponse partitionResponse(
      ProduceResponse response) {
    return response.responses().get(0).partitionResponses().get(0);
  }

  /** A new producer gets its id from the broker, and writes one record. */
  void writeAsNewProducer(int brokerId, Runnable whenAcknowledged) {
    cluster.request(
        brokerId,
        ApiKey.INIT_PRODUCER_ID,
        new InitProducerIdRequest().transactionalId(null),
        InitProducerIdResponse.class,
        response -> {
          if (response == null || response.errorCode() != NONE) {
            cluster.later(60, () -> writeAsNewProducer(brokerId, whenAcknowledged));
          } else {
            writeOnce(response.producerId(), "new-at-" + scheduler.steps(), whenAcknowledged);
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
            cluster.later(60, () -> writeOnce(producerId, value, whenAcknowledged));
          } else {
            checker.checkSeen("A new producer", offset, value);
            whenAcknowledged.run();
          }
        });
  }

  private BatchView batchOf(List<String> values) {
    var builder = new BatchBuilder(Compression.NONE);
    values.forEach(value -> builder.add(scheduler.world.wallMs(), null, value.getBytes(UTF_8)));
    return builder.build();
  }

  /** Produces the batch, and passes its offset, or -1 on failure, to {@code outcome}. */
  private void produce(BatchView batch, int acks, LongConsumer outcome) {
    if (!areWriting) {
      return;
    }
    cluster.request(
        anyLeader(),
        ApiKey.PRODUCE,
        produceRequest(topicId, checker.name.partition(), batch, acks),
        ProduceResponse.class,
        response -> {
          var result = response == null ? null : partitionResponse(response);
          if (result != null && result.errorCode() == OUT_OF_ORDER_SEQUENCE_NUMBER) {
            throw new AssertionError(
                checker.name + ": a stock producer would now send a copy of its batch");
          }
          outcome.accept(result == null ? -1 : result.baseOffset());
        });
  }

  /** Reads near the end of what is committed, at leaders and followers, and from any rack. */
  private void consume() {
    long offset = Math.max(0, checker.size() - scheduler.random.nextInt(5));
    cluster.request(
        cluster.anyReaderOf(checker.name),
        ApiKey.FETCH,
        fetchRequest(topicId, checker.name.partition(), offset)
            .rackId(scheduler.oneIn(2) ? "" : "rack-" + scheduler.anyOf(cluster.hosts).id)
            .minBytes(1)
            .maxWaitMs(scheduler.random.nextInt(50)),
        FetchResponse.class,
        response -> {
          if (response != null) {
            checkFetched(offset, response.responses().get(0).partitions().get(0));
          }
          cluster.later(100, this::consume);
        });
  }

  private void checkFetched(long offset, FetchResponse.PartitionData data) {
    if (data.errorCode() == ErrorCode.OFFSET_OUT_OF_RANGE && offset >= deletedBeforeOffset) {
      throw new AssertionError(
          checker.name + ": a consumer at the committed offset " + offset + " would now reset it");
    }
    if (data.records() instanceof BufferedRecords records) {
      BatchView.all(records.buffer()).forEach(this::checkConsumed);
    }
  }

  private void checkConsumed(BatchView batch) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        checker.checkSeen("A consumer", records.offset(), new String(records.value(), UTF_8));
      }
    }
  }

  /**
   * Sends DeleteRecords. It spares the latest batch, or a replica could no longer recognize a retry
   * of it.
   */
  void deleteOldRecords() {
    var partition =
        new DeleteRecordsRequest.DeleteRecordsPartition()
            .partitionIndex(checker.name.partition())
            .offset(Math.max(0, acknowledgedOffset - scheduler.random.nextInt(10)));
    deletedBeforeOffset = Math.max(deletedBeforeOffset, partition.offset());
    var request =
        new DeleteRecordsRequest()
            .timeoutMs(500)
            .topics(
                List.of(
                    new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(SimulatedCluster.TOPIC)
                        .partitions(List.of(partition))));
    cluster.request(
        anyLeader(), ApiKey.DELETE_RECORDS, request, DeleteRecordsResponse.class, response -> {});
  }
}
