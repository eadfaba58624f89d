package dev.odradek.compat.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordsTest extends ClientTestBase {
  @Test
  void theClientIsTheOneThatTheBuildMeantToTest() {
    assertThat(KafkaProducer.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("kafka-clients-" + System.getProperty("client.version") + ".jar");
  }

  @ParameterizedTest
  @CsvSource({"0,none", "1,none", "all,none", "all,gzip", "all,snappy", "all,lz4", "all,zstd"})
  void recordsArriveOnceAndInOrder(String acks, String compression) {
    newTopic(1);
    List<String> sent = IntStream.range(0, 5000).mapToObj(i -> "héllo 你好 " + i).toList();
    var producer = producer("acks=" + acks, "compression.type=" + compression);
    sent.forEach(value -> producer.send(new ProducerRecord<>(topic, value)));
    producer.flush();

    var consumer = consumer();
    consumer.subscribe(List.of(topic));

    assertThat(values(consumer, sent.size())).isEqualTo(sent);
  }

  @Test
  void aTopicIsMadeOnFirstUse() throws Exception {
    var producer = producer();

    assertThat(producer.send(new ProducerRecord<>(topic, "a")).get().offset()).isZero();
    assertThat(producer.partitionsFor(topic)).hasSize(1);
  }

  @Test
  void nullAndEmptyStayDistinctInKeysValuesAndHeaders() throws Exception {
    newTopic(1);
    List<Header> headers =
        List.of(
            new RecordHeader("h", (byte[]) null),
            new RecordHeader("h", new byte[0]),
            new RecordHeader("ü", new byte[] {1}));
    var producer = producer();
    producer.send(new ProducerRecord<>(topic, 0, 1234L, null, "", headers));
    producer.send(new ProducerRecord<>(topic, 0, 1200L, "", null, List.of())).get();

    var consumer = consumer();
    consumer.assign(List.of(first));
    var records = poll(consumer, 2);

    assertThat(records)
        .extracting(ConsumerRecord::key, ConsumerRecord::value, ConsumerRecord::timestamp)
        .containsExactly(tuple(null, "", 1234L), tuple("", null, 1200L));
    assertThat(records.get(0).headers()).containsExactlyElementsOf(headers);
  }

  @Test
  void aTopicCanStampRecordsWithTheBrokersTime() throws Exception {
    newTopic(1, "message.timestamp.type=LogAppendTime");
    long stampedMs =
        producer("compression.type=lz4")
            .send(new ProducerRecord<>(topic, 0, 5L, "k", "v"))
            .get()
            .timestamp();

    var consumer = consumer();
    consumer.assign(List.of(first));

    assertThat(stampedMs).isGreaterThan(5);
    assertThat(poll(consumer, 1))
        .extracting(ConsumerRecord::timestampType, ConsumerRecord::timestamp)
        .containsExactly(tuple(TimestampType.LOG_APPEND_TIME, stampedMs));
  }

  @Test
  void aConsumerFindsOffsetsByTimeAndSeeksToThem() throws Exception {
    newTopic(1, "retention.ms=-1");
    var producer = producer();
    for (long time : List.of(100L, 200L, 300L)) {
      producer.send(new ProducerRecord<>(topic, 0, time, "k", "at " + time)).get();
    }
    var consumer = consumer();
    consumer.assign(List.of(first));

    consumer.seek(first, consumer.offsetsForTimes(Map.of(first, 150L)).get(first).offset());

    assertThat(values(consumer, 2)).containsExactly("at 200", "at 300");
    assertThat(consumer.offsetsForTimes(Map.of(first, 301L)).get(first)).isNull();
    assertThat(consumer.beginningOffsets(List.of(first))).containsEntry(first, 0L);
    assertThat(consumer.endOffsets(List.of(first))).containsEntry(first, 3L);
  }

  @Test
  void aConsumerBeyondTheEndIsReset() {
    newTopic(1).append("a");
    var consumer = consumer();
    consumer.assign(List.of(first));

    consumer.seek(first, 99);

    assertThat(values(consumer, 1)).containsExactly("a");
  }

  @Test
  void aProducerIsToldWhyItsRecordWasRejected() {
    newTopic(1, "max.message.bytes=200");
    var producer = producer();

    assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic, "x".repeat(300))).get())
        .hasCauseInstanceOf(org.apache.kafka.common.errors.RecordTooLargeException.class);
    assertThatThrownBy(() -> producer.send(new ProducerRecord<>("../etc", "x")).get())
        .hasCauseInstanceOf(org.apache.kafka.common.errors.InvalidTopicException.class);
  }
}
