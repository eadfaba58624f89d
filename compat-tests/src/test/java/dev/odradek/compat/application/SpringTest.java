package dev.odradek.compat.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.util.backoff.FixedBackOff;

class SpringTest extends SharedBrokerTestBase {
  @EnableKafka
  static class Shop {
    final List<String> attempts = new CopyOnWriteArrayList<>();
    final List<String> deadLetters = new CopyOnWriteArrayList<>();
    final KafkaTemplate<String, String> template;
    private final DefaultKafkaProducerFactory<String, String> producers;
    private final Environment environment;
    private final Map<String, Object> config;

    Shop(Environment environment) {
      this.environment = environment;
      config =
          SecuredMode.clientConfig(
              Map.of(
                  "bootstrap.servers",
                  environment.getProperty("address"),
                  "group.protocol",
                  environment.getProperty("protocol"),
                  "auto.offset.reset",
                  "earliest"));
      producers =
          new DefaultKafkaProducerFactory<>(config, new StringSerializer(), new StringSerializer());
      template = new KafkaTemplate<>(producers);
    }

    @Bean
    KafkaAdmin admin() {
      return new KafkaAdmin(config);
    }

    @Bean
    KafkaAdmin.NewTopics topics() {
      String orders = environment.getProperty("topic");
      return new KafkaAdmin.NewTopics(
          new NewTopic(orders, 1, (short) 1), new NewTopic(orders + "-dlt", 1, (short) 1));
    }

    @Bean
    DefaultKafkaProducerFactory<String, String> producers() {
      return producers;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
      var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
      factory.setConsumerFactory(
          new DefaultKafkaConsumerFactory<>(
              config, new StringDeserializer(), new StringDeserializer()));
      factory.setCommonErrorHandler(
          new DefaultErrorHandler(
              new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 2)));
      return factory;
    }

    @KafkaListener(topics = "${topic}", groupId = "${topic}")
    void onOrder(String order) {
      attempts.add(order);
      if (order.equals("poison")) {
        throw new IllegalStateException("out of stock");
      }
    }

    @KafkaListener(topics = "${topic}-dlt", groupId = "${topic}-dlt")
    void onDeadLetter(String order, @Header(KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN) byte[] cause) {
      deadLetters.add(order + ": " + new String(cause, UTF_8));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aListenerTriesThreeTimesAndThenSendsADeadLetter(String protocol) {
    var context = closeLater(new AnnotationConfigApplicationContext());
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "test", Map.of("address", address(), "topic", topic, "protocol", protocol)));
    context.register(Shop.class);
    context.refresh();
    Shop shop = context.getBean(Shop.class);

    List.of("first", "poison", "last").forEach(order -> shop.template.send(topic, order).join());

    eventually().until(() -> shop.attempts.contains("last") && !shop.deadLetters.isEmpty());
    assertThat(shop.attempts).containsExactly("first", "poison", "poison", "poison", "last");
    assertThat(shop.deadLetters).containsExactly("poison: java.lang.IllegalStateException");
  }
}
