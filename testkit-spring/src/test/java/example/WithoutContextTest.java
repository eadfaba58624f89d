package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.spring.EmbeddedKafka;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.condition.EmbeddedKafkaCondition;
import org.springframework.kafka.test.utils.KafkaTestUtils;

@EmbeddedKafka(
    value = 2,
    partitions = 1,
    topics = "orders",
    bootstrapServersProperty = "my.brokers")
class WithoutContextTest {
  @ParameterizedTest
  @CsvSource({"false,before", "true,after"})
  void aConsumerIsLeftAtTheChosenEnd(boolean seekToEnd, String first, EmbeddedKafkaBroker broker)
      throws Exception {
    broker.addTopics(first);
    try (var producer = new KafkaProducer<Integer, String>(KafkaTestUtils.producerProps(broker));
        var consumer =
            new KafkaConsumer<Integer, String>(
                KafkaTestUtils.consumerProps(broker, first, false))) {
      producer.send(new ProducerRecord<>(first, "before")).get();

      broker.consumeFromAnEmbeddedTopic(consumer, seekToEnd, first);
      producer.send(new ProducerRecord<>(first, "after")).get();

      assertThat(KafkaTestUtils.getRecords(consumer).iterator().next().value()).isEqualTo(first);
      assertThatThrownBy(() -> broker.consumeFromEmbeddedTopics(consumer, "odrers"))
          .hasMessageContaining("odrers");
    }
  }

  @Test
  void addingATopicTwiceIsReported(EmbeddedKafkaBroker broker, EmbeddedCluster kafka) {
    broker.addTopics(new NewTopic("new", Map.of(0, List.of(1))));

    assertThat(kafka.leaderOf("new", 0).id()).isEqualTo(1);
    assertThat(broker.getTopics()).contains("orders", "new");
    assertThat(broker.addTopicsWithResults("orders").get("orders"))
        .hasCauseInstanceOf(TopicExistsException.class);
    assertThatThrownBy(() -> broker.addTopics("orders")).isInstanceOf(KafkaException.class);
    assertThatThrownBy(() -> broker.addTopics(new NewTopic("orders", 1, (short) 1)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void springsConditionHasTheBroker(EmbeddedKafkaBroker broker) {
    assertThat(EmbeddedKafkaCondition.getBroker()).isSameAs(broker);
    assertThat(System.getProperty("my.brokers")).isEqualTo(broker.getBrokersAsString());
  }

  @Test
  void theAnnotationHasTheAttributesAndDefaultsOfSprings() {
    assertThat(attributes(EmbeddedKafka.class))
        .containsAll(attributes(org.springframework.kafka.test.context.EmbeddedKafka.class));
  }

  private static List<String> attributes(Class<?> annotation) {
    return Stream.of(annotation.getDeclaredMethods())
        .map(each -> each.getName() + Arrays.deepToString(new Object[] {each.getDefaultValue()}))
        .sorted()
        .toList();
  }
}
