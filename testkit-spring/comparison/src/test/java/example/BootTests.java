package example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.condition.EmbeddedKafkaCondition;

@WithOrders(partitions = 3)
abstract class BootTests {
  private static final Set<String> SEEN_ADDRESSES = ConcurrentHashMap.newKeySet();

  @Autowired ConfigurableApplicationContext context;
  @Autowired EmbeddedKafkaBroker broker;

  @BeforeEach
  void classesWithEqualAnnotationsShareOneBroker() {
    SEEN_ADDRESSES.add(broker.getBrokersAsString());

    assertThat(SEEN_ADDRESSES).hasSize(1);
  }

  @Test
  void aListenerHearsATransaction(
      @Autowired KafkaTemplate<String, String> kafka, @Autowired Shop shop) throws Exception {
    kafka.executeInTransaction(transaction -> transaction.send("orders", "tea"));

    assertThat(shop.heard.poll(60, SECONDS)).isEqualTo("tea");
  }

  @Test
  void theAddressesReplaceThoseOfTheApplication() {
    for (String name : Set.of("spring.kafka.bootstrap-servers", "spring.embedded.kafka.brokers")) {
      assertThat(context.getEnvironment().getProperty(name))
          .isEqualTo(System.getProperty(name))
          .isEqualTo(broker.getBrokersAsString());
    }
  }

  @Test
  void theBrokerIsOneBeanAndNotThatOfTheCondition() {
    assertThat(context.getBeanNamesForType(EmbeddedKafkaBroker.class))
        .containsExactly("embeddedKafka");
    assertThat(context.containsBeanDefinition("embeddedKafka")).isTrue();
    assertThat(EmbeddedKafkaCondition.getBroker()).isNull();
  }

  @Test
  void configsComeFromTheFileAndThenFromTheAnnotation() {
    var brokers = new Brokers(broker.getBrokersAsString());

    assertThat(brokers.config("message.max.bytes")).isEqualTo("3000");
    assertThat(brokers.config("log.retention.hours")).isEqualTo("5");
    assertThat(brokers.config("auto.create.topics.enable")).isEqualTo("true");
    assertThat(brokers.config("group.initial.rebalance.delay.ms")).isEqualTo("0");
    assertThat(brokers.replicas("orders")).containsExactly(1, 1, 1);
    assertThat(broker.getTopics()).containsExactly("orders");
  }

  @Nested
  class ANestedClass {
    @Test
    void hasTheSameBroker(@Autowired EmbeddedKafkaBroker own) {
      assertThat(own).isSameAs(broker);
    }
  }
}
