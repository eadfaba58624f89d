package dev.odradek.compat.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.ShareGroupTestBase;
import dev.odradek.compat.WireTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.support.ShareAcknowledgment;

/** The stock share consumer and spring-kafka's share listener. */
class ShareConsumerTest extends ShareGroupTestBase {
  private KafkaShareConsumer<String, String> consumer(String... pairs) {
    Map<String, Object> config =
        SecuredMode.clientConfig(
            Map.of("bootstrap.servers", address(), "group.id", group, "fetch.max.wait.ms", "100"));
    Stream.of(pairs).map(pair -> pair.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
    var consumer =
        closeLater(
            new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  private static ConsumerRecord<String, String> next(KafkaShareConsumer<String, String> consumer) {
    var records =
        eventually().until(() -> consumer.poll(Duration.ofMillis(50)), each -> !each.isEmpty());
    assertThat(records).hasSize(1);
    return records.iterator().next();
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch_optimized", "record_limit"})
  void threeConsumersGetEachRecordOnce(String mode) {
    configure(EARLIEST);
    WireTopic orders = newTopic(2);
    IntStream.range(0, 20).forEach(i -> orders.produce(batchOf(25), batchOf(25)));
    var consumers =
        Stream.generate(() -> consumer("max.poll.records=40", "share.acquire.mode=" + mode))
            .limit(3)
            .toList();
    List<String> seen = new ArrayList<>();

    eventually()
        .until(
            () -> {
              consumers.forEach(
                  each ->
                      each.poll(Duration.ofMillis(5))
                          .forEach(record -> seen.add(record.partition() + "@" + record.offset())));
              return seen.size() >= 1000;
            });
    consumers.forEach(KafkaShareConsumer::commitSync);

    assertThat(seen).hasSize(1000).doesNotHaveDuplicates();
    awaitLag(0);
  }

  @Test
  void explicitAcknowledgementsRenewReleaseAndAccept() {
    configure(EARLIEST);
    newTopic(1).append("tea");
    var consumer = consumer("share.acknowledgement.mode=explicit");
    List<Short> counts = new ArrayList<>();

    for (AcknowledgeType type :
        List.of(AcknowledgeType.RENEW, AcknowledgeType.RELEASE, AcknowledgeType.ACCEPT)) {
      var record = next(consumer);
      counts.add(record.deliveryCount().orElseThrow());
      consumer.acknowledge(record, type);
      assertThat(consumer.commitSync().values()).containsExactly(Optional.empty());
    }

    assertThat(counts).containsExactly((short) 1, (short) 1, (short) 2);
    assertThat(consumer.acquisitionLockTimeoutMs()).contains(30_000);
    awaitLag(0);
  }

  @Test
  void whatAClosedConsumerHeldGoesToTheNext() {
    configure(EARLIEST);
    newTopic(1).append("tea");
    try (var closed = consumer("share.acknowledgement.mode=explicit")) {
      next(closed);
    }

    assertThat(next(consumer()).deliveryCount()).contains((short) 2);
  }

  @EnableKafka
  static class Shop {
    final List<String> attempts = new CopyOnWriteArrayList<>();

    @Bean
    ShareKafkaListenerContainerFactory<String, String> shares(Environment environment) {
      Map<String, Object> config =
          SecuredMode.clientConfig(
              Map.of(
                  "bootstrap.servers",
                  environment.getProperty("address"),
                  "key.deserializer",
                  StringDeserializer.class,
                  "value.deserializer",
                  StringDeserializer.class));
      var factory =
          new ShareKafkaListenerContainerFactory<String, String>(
              new DefaultShareConsumerFactory<>(config));
      factory.getContainerProperties().setShareAckMode(ContainerProperties.ShareAckMode.MANUAL);
      return factory;
    }

    @KafkaListener(topics = "${topic}", groupId = "${group}", containerFactory = "shares")
    void onOrder(ConsumerRecord<String, String> order, ShareAcknowledgment acknowledgment) {
      attempts.add(order.value());
      if (order.value().equals("poison")) {
        acknowledgment.reject();
      } else if (order.value().equals("later") && order.deliveryCount().orElseThrow() == 1) {
        acknowledgment.release();
      } else {
        acknowledgment.acknowledge();
      }
    }
  }

  @Test
  void springsShareListenerAcceptsReleasesAndRejects() {
    configure(EARLIEST);
    newTopic(1).append("now", "later", "poison");
    var context = closeLater(new AnnotationConfigApplicationContext());
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "test", Map.of("address", address(), "topic", topic, "group", group)));
    context.register(Shop.class);
    context.refresh();

    awaitLag(0);
    assertThat(context.getBean(Shop.class).attempts)
        .containsExactlyInAnyOrder("now", "later", "poison", "later");
  }
}
