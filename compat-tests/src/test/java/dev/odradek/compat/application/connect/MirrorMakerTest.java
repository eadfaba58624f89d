package dev.odradek.compat.application.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ApacheBroker;
import dev.odradek.compat.ApacheKafkaJars;
import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the documented migration from Apache Kafka, with the MirrorMaker config that is shipped for
 * it.
 */
class MirrorMakerTest extends SharedBrokerTestBase {
  @TempDir Path dir;

  private KafkaConsumer<String, String> consumer(Map<String, Object> config) {
    return new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
  }

  @Test
  void aGroupGoesOnInOdradekFromWhereItStoppedInApacheKafka() throws Exception {
    String source = closeLater(ApacheBroker.start(ApacheBroker.NEWEST, dir, Map.of())).address();
    // With its default config, MirrorMaker would skip this topic and this group, and fail on the
    // large record.
    String topic = this.topic + ".replica";
    String group = "connect-" + this.group;
    String large = "x".repeat(2_000_000);
    var partition = new TopicPartition(topic, 0);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", source));
        var producer =
            new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", source, "max.request.size", 3_000_000),
                new StringSerializer(),
                new StringSerializer());
        var consumer = consumer(Map.of("bootstrap.servers", source, "group.id", group))) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(topic, 1, (short) 1)
                      .configs(
                          Map.of("retention.ms", "123456789", "max.message.bytes", "3000000"))))
          .all()
          .get();
      for (String value : List.of("deleted", "read", large, "unread")) {
        producer.send(new ProducerRecord<>(topic, value)).get();
      }
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(1))).all().get();
      consumer.commitSync(Map.of(partition, new OffsetAndMetadata(3)));
    }
    Path config =
        Files.writeString(
            dir.resolve("mirror-maker.properties"),
            Files.readString(ChildProcess.ROOT.resolve("config/mirror-maker.properties"))
                    .replace("localhost:9092", source)
                    .replace("localhost:9192", address())
                + SecuredMode.clientProperties("odradek."));

    closeLater(
        ApacheKafkaJars.fetch("-Pconnect", "-Dconnectors=mirror", "-Dkafka=3.9.1")
            .java("org.apache.kafka.connect.mirror.MirrorMaker", config.toString()));

    var moved =
        closeLater(
            consumer(
                SecuredMode.clientConfig(
                    Map.of("bootstrap.servers", address(), "group.id", group))));
    eventually()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> moved.committed(Set.of(partition)).get(partition),
            commit -> commit != null && commit.offset() == 2);
    moved.subscribe(List.of(topic));
    assertThat(
            eventually()
                .until(() -> moved.poll(Duration.ofMillis(100)), records -> !records.isEmpty()))
        .extracting(ConsumerRecord::value)
        .containsExactly("unread");
    assertThat(
            ResourceConfigs.ofTopic(
                    closeLater(
                        Admin.create(
                            SecuredMode.clientConfig(Map.of("bootstrap.servers", address())))),
                    topic)
                .get("retention.ms")
                .value())
        .isEqualTo("123456789");
  }
}
