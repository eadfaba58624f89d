package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.condition.EmbeddedKafkaCondition;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.utils.KafkaTestUtils;

@EmbeddedKafka(
    value = 2, // Only in 3.x. Spring's own cluster of two can fail to shut down in 4.x.
    partitions = 1,
    topics = {"orders", "payments"},
    adminTimeout = 60,
    bootstrapServersProperty = "my.brokers",
    brokerProperties = "offsets.topic.num.partitions=1")
class NoContextTest {
  private static final int COUNT = NoContextTest.class.getAnnotation(EmbeddedKafka.class).value();

  private static EmbeddedKafkaBroker broker;

  @BeforeAll
  static void takeTheBrokerFromTheCondition() {
    broker = EmbeddedKafkaCondition.getBroker();
  }

  @Test
  void theBrokerIsAParameterToo(EmbeddedKafkaBroker parameter) {
    assertThat(parameter).isSameAs(broker);
    assertThat(System.getProperty("my.brokers")).isEqualTo(broker.getBrokersAsString());
    assertThat(broker.getPartitionsPerTopic()).isEqualTo(1);
  }

  @Test
  void idsStartAtZeroAndTopicsAreOnEveryBroker() {
    var brokers = new Brokers(broker.getBrokersAsString());

    assertThat(brokers.ids()).isEqualTo(List.of(0, 1).subList(0, COUNT));
    assertThat(brokers.replicas("payments")).containsExactly(COUNT);
    assertThat(brokers.config("default.replication.factor"))
        .isEqualTo(broker.getClass().getName().contains("ZKBroker") ? "2" : "1");
  }

  @Test
  void aTopicThatCannotBeAddedIsReported() {
    assertThatThrownBy(() -> broker.addTopics("orders"))
        .isExactlyInstanceOf(KafkaException.class)
        .hasCauseInstanceOf(ExecutionException.class)
        .hasMessageContaining("TopicExistsException");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker.addTopics(new NewTopic("orders", 1, (short) 1)))
        .withMessageContaining("topic already exists");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker.addTopicsWithResults(new NewTopic("wide", 1, (short) 3)))
        .withMessageContaining("replication factor");
    assertThatIllegalArgumentException().isThrownBy(() -> broker.kafkaPorts(0, 0, 0));

    var results = broker.addTopicsWithResults("orders", "new", "new");
    broker.addTopics(new NewTopic("assigned", Map.of(0, List.of(0))));

    assertThat(results).containsEntry("new", null).hasSize(2);
    assertThat(results.get("orders")).hasCauseInstanceOf(TopicExistsException.class);
    assertThat(broker.getTopics()).contains("new", "assigned");
  }

  @Test
  @SuppressWarnings("removal") // 3.x has no other consumerProps for a broker.
  void theUtilitiesReadWhatIsSent() throws Exception {
    String servers = broker.getBrokersAsString();
    try (var producer = new KafkaProducer<Integer, String>(KafkaTestUtils.producerProps(broker));
        var consumer =
            new KafkaConsumer<Integer, String>(
                KafkaTestUtils.consumerProps("g", "false", broker))) {
      producer.send(new ProducerRecord<>("orders", "tea")).get();
      broker.consumeFromAnEmbeddedTopic(consumer, "orders");

      assertThat(KafkaTestUtils.getSingleRecord(consumer, "orders").value()).isEqualTo("tea");
      consumer.commitSync();
      assertThat(KafkaTestUtils.getCurrentOffset(servers, "g", "orders", 0).offset()).isEqualTo(1);
      assertThat(KafkaTestUtils.getEndOffsets(consumer, "orders").values()).containsExactly(1L);
      assertThat(
              KafkaTestUtils.getOneRecord(
                      servers, "h", "orders", 0, true, true, Duration.ofSeconds(30))
                  .value())
          .isEqualTo("tea");
      assertThatIllegalStateException()
          .isThrownBy(() -> broker.consumeFromEmbeddedTopics(consumer, "odrers"))
          .withMessageContaining("not in embedded topic list");
    }
  }

  @Nested
  @EmbeddedKafka(partitions = 5)
  class ANestedClassWithItsOwnAnnotation {
    @Test
    void keepsTheOuterBroker() {
      assertThat(EmbeddedKafkaCondition.getBroker()).isSameAs(broker);
    }
  }
}
