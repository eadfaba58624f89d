package dev.odradek.compat.wire;

import static dev.odradek.compat.WireTopic.position;
import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUIRED_ACKS;
import static dev.odradek.protocol.ErrorCode.INVALID_TIMESTAMP;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyOutputStream;

class ProduceTest extends SharedBrokerTestBase {
  @Test
  void aWriteWithoutAcksGetsNoResponse() {
    WireTopic orders = newTopic(1);

    orders.wire().send(orders.produceRequest(TestBatch.of("a")).acks((short) 0)).expectNoResponse();

    eventually().untilAsserted(() -> assertThat(orders.values()).containsExactly("a"));
  }

  @Test
  void aFailedWriteWithoutAcksClosesTheConnection() {
    WireTopic orders = newTopic(1);

    orders
        .wire()
        .send(
            orders
                .produceRequest(TestBatch.of("a"), TestBatch.of("no such partition"))
                .acks((short) 0));

    assertThat(orders.wire().isClosedByBroker()).isTrue();
  }

  @Test
  void otherAcksAreRejected() {
    WireTopic orders = newTopic(1);

    assertThat(
            orders.produce(orders.produceRequest(TestBatch.of("a")).acks((short) 2), 9).errorCode())
        .isEqualTo(INVALID_REQUIRED_ACKS);
    assertThat(orders.endOffset()).isZero();
  }

  @Test
  void aPartitionFailsAloneAndShowsNoOffset() {
    WireTopic orders = newTopic(2);
    TestBatch damaged = TestBatch.of("b");
    damaged.bytes().setByte(damaged.bytes().readableBytes() - 2, 'X');

    orders.wire().send(orders.produceRequest(TestBatch.of("a"), damaged, TestBatch.of("c")));

    assertThat(orders.produced())
        .extracting(PartitionProduceResponse::errorCode, PartitionProduceResponse::baseOffset)
        .containsExactly(
            tuple(NONE, 0L), tuple(CORRUPT_MESSAGE, -1L), tuple(UNKNOWN_TOPIC_OR_PARTITION, -1L));
    assertThat(orders.fetch(position(1, 0)).get(0).highWatermark()).isZero();
  }

  static Stream<Named<TestBatch>> liars() {
    return Stream.of(
        Named.of(
            "two batches",
            new TestBatch(
                Unpooled.copiedBuffer(TestBatch.of("a").bytes(), TestBatch.of("b").bytes()))),
        Named.of(
            "an old magic",
            TestBatch.of("a").modify(bytes -> bytes.setByte(TestBatch.MAGIC_AT, 1))),
        Named.of(
            "a count unlike its offsets",
            TestBatch.of("a", "b")
                .modify(bytes -> bytes.setInt(TestBatch.LAST_OFFSET_DELTA_AT, 5))),
        Named.of(
            "fewer records than its count",
            TestBatch.of("a")
                .modify(
                    bytes ->
                        bytes
                            .setInt(TestBatch.LAST_OFFSET_DELTA_AT, 1)
                            .setInt(TestBatch.RECORD_COUNT_AT, 2))),
        Named.of(
            "more records than its count",
            TestBatch.of("a", "b")
                .modify(
                    bytes ->
                        bytes
                            .setInt(TestBatch.LAST_OFFSET_DELTA_AT, 0)
                            .setInt(TestBatch.RECORD_COUNT_AT, 1))),
        Named.of(
            "a control batch",
            TestBatch.of("a").modify(bytes -> bytes.setShort(TestBatch.ATTRIBUTES_AT, 0x20))));
  }

  @ParameterizedTest
  @MethodSource("liars")
  void anInconsistentBatchIsRejectedWhole(TestBatch batch) {
    WireTopic orders = newTopic(1);

    assertThat(orders.produce(batch).errorCode()).isEqualTo(INVALID_RECORD);
    assertThat(orders.endOffset()).isZero();
  }

  @Test
  void clientsCannotWriteToAnInternalTopic() {
    var offsets = new WireTopic(newMember().wire, "__consumer_offsets", Uuid.ZERO);

    assertThat(offsets.produce(offsets.produceRequest(TestBatch.of("a")), 9).errorCode())
        .isEqualTo(INVALID_TOPIC_EXCEPTION);
  }

  @Test
  void theSizeLimitAppliesToTheBatchAsCompressed() {
    WireTopic orders = newTopic(1, "max.message.bytes=1000");

    assertThat(orders.produce(TestBatch.of("x".repeat(600), "x".repeat(600))).errorCode())
        .isEqualTo(MESSAGE_TOO_LARGE);
    assertThat(orders.produce(TestBatch.of(Compression.GZIP, "x".repeat(50_000))).baseOffset())
        .isZero();
  }

  @Test
  void aCompactedTopicNamesTheRecordThatHasNoKey() {
    WireTopic orders = newTopic(1, "cleanup.policy=compact");
    byte[] empty = {};

    var rejection =
        orders.produce(
            TestBatch.of(
                new BatchBuilder(Compression.NONE).add(1, empty, null).add(1, null, empty)));

    assertThat(rejection.errorCode()).isEqualTo(INVALID_RECORD);
    assertThat(rejection.recordErrors())
        .extracting(BatchIndexAndErrorMessage::batchIndex)
        .containsExactly(1);
    assertThat(orders.endOffset()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void anUnsetLargestTimestampIsWorkedOut(Compression compression) {
    WireTopic orders = newTopic(1);

    orders.produce(
        TestBatch.at(compression, 1000, 3000, 2000)
            .modify(bytes -> bytes.setLong(TestBatch.MAX_TIMESTAMP_AT, -1)));

    BatchView stored = TestBatch.batchesIn(orders.fetch(position(0, 0)).get(0).records()).get(0);
    assertThat(stored.maxTimestamp()).isEqualTo(3000);
    assertThat(stored.isChecksumValid()).isTrue();
    assertThat(orders.offsetAt(2500).offset()).isEqualTo(1);
  }

  @Test
  void timestampsMustLieNearTheBrokersButMayBeAbsentOrGoBack() {
    WireTopic orders = newTopic(1, "message.timestamp.before.max.ms=3600000");
    long nowMs = System.currentTimeMillis();

    assertThat(orders.produce(TestBatch.at(Compression.NONE, nowMs, nowMs + 7_200_000)).errorCode())
        .isEqualTo(INVALID_TIMESTAMP);
    assertThat(orders.produce(TestBatch.at(Compression.NONE, nowMs - 7_200_000)).errorCode())
        .isEqualTo(INVALID_TIMESTAMP);
    assertThat(orders.produce(TestBatch.at(Compression.NONE, nowMs, nowMs - 5, -1)).baseOffset())
        .isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aBatchIsStoredAsItWasSent(Compression compression) {
    WireTopic orders = newTopic(1);
    TestBatch sent = TestBatch.of(compression, "one".repeat(100), "two");

    orders.produce(sent);

    BatchView stored = TestBatch.batchesIn(orders.fetch(position(0, 0)).get(0).records()).get(0);
    assertThat(stored.storedChecksum()).isEqualTo(BatchView.first(sent.bytes()).storedChecksum());
  }

  @Test
  void everyFramingOfSnappyAndLz4IsRead() throws IOException {
    WireTopic orders = newTopic(1);
    String value = "0123456789".repeat(20_000);
    TestBatch plain = TestBatch.of(value);
    var xerial = new ByteArrayOutputStream();
    try (var out = new SnappyOutputStream(xerial, 4096)) {
      out.write(plain.payload());
    }
    var lz4 = new ByteArrayOutputStream();
    try (var out =
        new LZ4FrameOutputStream(
            lz4,
            LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
            plain.payload().length,
            LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE,
            LZ4FrameOutputStream.FLG.Bits.CONTENT_SIZE,
            LZ4FrameOutputStream.FLG.Bits.BLOCK_CHECKSUM,
            LZ4FrameOutputStream.FLG.Bits.CONTENT_CHECKSUM)) {
      out.write(plain.payload());
    }

    orders.produce(plain.withPayload(Compression.SNAPPY, Snappy.compress(plain.payload())));
    orders.produce(plain.withPayload(Compression.SNAPPY, xerial.toByteArray()));
    orders.produce(plain.withPayload(Compression.LZ4, lz4.toByteArray()));

    assertThat(orders.values()).containsExactly(value, value, value);
  }

  @Test
  void zstdNeedsVersion7() {
    WireTopic orders = newTopic(1);
    ProduceRequest request = orders.produceRequest(TestBatch.of(Compression.ZSTD, "a"));

    assertThat(orders.produce(request, 6).errorCode()).isEqualTo(UNSUPPORTED_COMPRESSION_TYPE);
    assertThat(orders.produce(request, 7).baseOffset()).isZero();
  }

  @Test
  void aRetryOfOneOfTheLastFiveBatchesGetsItsOriginalOffset() {
    WireTopic orders = newTopic(1);
    long producer = orders.newProducerId();
    IntStream.range(0, 6)
        .forEach(sequence -> orders.produce(TestBatch.of("a").withProducer(producer, 0, sequence)));

    for (int sequence = 1; sequence < 6; sequence++) {
      assertThat(orders.produce(TestBatch.of("a").withProducer(producer, 0, sequence)).baseOffset())
          .isEqualTo(sequence);
    }
    assertThat(orders.produce(TestBatch.of("a").withProducer(producer, 0, 0)).errorCode())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(orders.endOffset()).isEqualTo(6);
  }

  @Test
  void gapsAndOldEpochsAreRejected() {
    WireTopic orders = newTopic(1);
    long producer = orders.newProducerId();
    orders.produce(TestBatch.of("a").withProducer(producer, 1, 0));

    assertThat(orders.produce(TestBatch.of("gap").withProducer(producer, 1, 2)).errorCode())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(orders.produce(TestBatch.of("late start").withProducer(producer, 2, 1)).errorCode())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(orders.produce(TestBatch.of("zombie").withProducer(producer, 0, 1)).errorCode())
        .isEqualTo(INVALID_PRODUCER_EPOCH);
    assertThat(orders.values()).containsExactly("a");
  }

  @Test
  void anUnknownProducerMayStartAnywhereAndItsSequenceWraps() {
    WireTopic orders = newTopic(1).append("earlier");
    long producer = orders.newProducerId();

    orders.produce(
        // The producer may have to retry.
        TestBatch.of("a").withProducer(producer, 0, Integer.MAX_VALUE));
    assertThat(
            orders
                .produce(TestBatch.of("a").withProducer(producer, 0, Integer.MAX_VALUE))
                .baseOffset())
        .isEqualTo(1);
    assertThat(orders.produce(TestBatch.of("b").withProducer(producer, 0, 0)).baseOffset())
        .isEqualTo(2);
  }

  @Test
  @DiffersFromKafka
  void aPartitionThatNeverHeldARecordWaitsForAProducersFirstBatch() {
    WireTopic orders = newTopic(1);

    assertThat(
            orders
                .produce(TestBatch.of("second").withProducer(orders.newProducerId(), 0, 1))
                .errorCode())
        .isEqualTo(NOT_ENOUGH_REPLICAS);
  }

  @Test
  void theMinimumOfReplicasIsNeverMoreThanTheTopicHas() {
    assertThat(newTopic(1, "min.insync.replicas=2").produce(TestBatch.of("a")).errorCode())
        .isEqualTo(NONE);
  }
}
