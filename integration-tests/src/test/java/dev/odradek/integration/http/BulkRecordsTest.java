package dev.odradek.integration.http;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** Tests the writing of many records in one request, and the export of a topic. */
class BulkRecordsTest extends HttpTestBase {
  private String export() {
    return web().page("/api/v1/topics/" + topic + "/export");
  }

  private static byte[] randomContent(Random random) {
    byte[] bytes = new byte[random.nextInt(3000)];
    random.nextBytes(bytes);
    return switch (random.nextInt(5)) {
      case 0 -> null;
      case 1 -> new byte[0];
      case 2 -> "\uFEFF{\"é😀\": 1.50}\r\n\\ \u2028".getBytes(UTF_8);
      default -> bytes;
    };
  }

  private List<String> consume(int partitions, int count) {
    List<String> read = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                address(),
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                "0"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          IntStream.range(0, partitions)
              .mapToObj(index -> new TopicPartition(topic, index))
              .toList());
      eventually()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(describe(record)));
                return read.size() >= count;
              });
    }
    return read.stream().sorted().toList();
  }

  private static String describe(ConsumerRecord<byte[], byte[]> record) {
    return Arrays.deepToString(
        new Object[] {
          record.partition(),
          record.offset(),
          record.timestamp(),
          record.key(),
          record.value(),
          record.headers().toArray()
        });
  }

  @Test
  void anExportGivesBackTheSameRecords() {
    WireTopic orders = newTopic(2);
    var random = new Random(Long.getLong("seed", 1));
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", address()),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      for (long timestamp = 0; timestamp < 300; timestamp++) {
        var record =
            new ProducerRecord<>(
                topic, random.nextInt(2), timestamp, randomContent(random), randomContent(random));
        IntStream.range(0, random.nextInt(3))
            .forEach(each -> record.headers().add("ñ", randomContent(random)));
        producer.send(record);
      }
    }
    List<String> original = consume(2, 300);
    String export = export();
    orders.delete();
    newTopic(2);

    assertThat(web().send("POST", "/api/v1/topics/" + topic + "/records", export).body())
        .contains("\"records\":300");
    assertThat(consume(2, 300)).isEqualTo(original);
  }

  @Test
  void anExportHasOnlyCommittedRecords() {
    WireTopic orders = newTopic(1).append("deleted", "plain");
    orders.deleteRecordsBefore(1, 2);
    WireTxnProducer producer = newProducer(true);
    producer.write(orders, "aborted").finish(false).write(orders, "committed").finish(true);
    producer.write(orders, "open");
    orders.append("behind the open one");

    assertThat(export().lines().map(line -> HttpApiClient.parse(line).get("value").asText()))
        .containsExactly("plain", "committed");
  }

  @Test
  void anExportInManyPartsHasEachRecordOnceAndLeavesTheConnectionUsable() {
    newTopic(2);
    String padding = "x".repeat(300);
    String body =
        IntStream.range(0, 5000)
            .mapToObj(n -> "{\"value\":\"" + n + padding + "\"}\r\n")
            .collect(joining("\n"));
    web().send("POST", "/api/v1/topics/" + topic + "/records", body);

    assertThat(web().send("HEAD", "/api/v1/topics/" + topic + "/export", "").statusCode())
        .isEqualTo(200);
    assertThat(export().lines()).hasSize(5000).doesNotHaveDuplicates();
    assertThat(web().page("/api/v1/topics/" + topic + "/export?partition=1")).hasLineCount(2500);
  }

  @Test
  void anExportThatLosesItsTopicIsCutOffAndNotEnded() throws Exception {
    WireTopic orders = newTopic(1);
    IntStream.range(0, 40).forEach(each -> orders.append("x".repeat(600_000)));

    try (InputStream export =
        url().resolve("/api/v1/topics/" + topic + "/export").toURL().openStream()) {
      orders.delete();
      assertThatThrownBy(export::readAllBytes).isInstanceOf(IOException.class);
    }
  }

  @Test
  void theResponseSaysWhereTheRecordsAre() {
    newTopic(2).append("first");
    String route = "POST /topics/" + topic + "/records ";

    assertThat(
            web().call(route + "[{'partition':1},{'partition':0,'value':{'a':1}},{'partition':1}]"))
        .hasToString(
            "{'records':3,'partitions':[{'partition':0,'offset':1,'records':1},{'partition':1,'offset':0,'records':2}]}"
                .replace('\'', '"'));
    assertThat(web().call(route + "{\n  'partition': 1\n}").get("offset").asInt()).isEqualTo(2);
    assertThat(web().call(route + "[]").get("records").asInt()).isZero();
  }

  @Test
  void aWriteThatFailsHalfwaySaysWhatWasWritten() {
    WireTopic orders = newTopic(1, "max.message.bytes=200");
    ReplicaManager replicas = broker().components().replicas();
    disk.onWrite(() -> disk.setFull(replicas.all().get(0).log().view().logEndOffset() >= 2));

    String message =
        web().errorMessage(503, "POST /topics/" + topic + "/records [{},{},{},{},{},{}]");
    disk.onWrite(() -> {});
    disk.setFull(false);

    assertThat(orders.endOffset()).isBetween(2L, 3L);
    assertThat(message).contains("Of the 6 records, " + orders.endOffset() + " were written");
  }
}
