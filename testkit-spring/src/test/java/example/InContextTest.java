package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.spring.EmbeddedKafka;
import dev.odradek.testkit.spring.OdradekKafkaBroker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig
@DirtiesContext
@TestPropertySource(
    properties = {"topic=orders", "hours=5", "spring.embedded.kafka.brokers=localhost:1"})
@EmbeddedKafka(
    count = 3,
    topics = "${topic}",
    brokerProperties = "message.max.bytes = 3000",
    brokerPropertiesLocation = "classpath:broker.properties")
class InContextTest {
  @Configuration
  @EnableKafka
  static class Application {
    final List<String> heard = new CopyOnWriteArrayList<>();

    @Value("${spring.kafka.bootstrap-servers}")
    String servers;

    @Bean
    DefaultKafkaProducerFactory<String, String> producers() {
      return new DefaultKafkaProducerFactory<>(
          Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer());
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
      var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
      factory.setConsumerFactory(
          new DefaultKafkaConsumerFactory<>(
              Map.of("bootstrap.servers", servers, "auto.offset.reset", "earliest"),
              new StringDeserializer(),
              new StringDeserializer()));
      return factory;
    }

    @KafkaListener(topics = "${topic}", groupId = "billing")
    void hear(String order) {
      heard.add(order);
    }
  }

  @Autowired Application application;
  @Autowired EmbeddedKafkaBroker broker;
  @Autowired EmbeddedCluster kafka;

  @Test
  void aListenerHearsWhatATemplateSends(
      @Autowired DefaultKafkaProducerFactory<String, String> producers) {
    new KafkaTemplate<>(producers).send("orders", "tea").join();

    kafka.awaitCaughtUp("billing", "orders");

    assertThat(application.heard).containsExactly("tea");
  }

  @Test
  void theAddressesArePublishedBelowATestsOwnProperties(
      @Value("${spring.embedded.kafka.brokers}") String servers) {
    assertThat(servers).isEqualTo("localhost:1");
    assertThat(application.servers).isEqualTo(broker.getBrokersAsString());
    assertThat(application.servers.split(",")).hasSize(3);
  }

  @Test
  void settingsComeFromTheFileAndThenFromTheAnnotation() throws Exception {
    var first = new ConfigResource(ConfigResource.Type.BROKER, "0");
    try (Admin admin = Admin.create(kafka.clientSettings())) {
      var settings = admin.describeConfigs(List.of(first)).all().get().get(first);

      assertThat(
              Stream.of(
                      "message.max.bytes",
                      "log.retention.hours",
                      "num.partitions",
                      "controlled.shutdown.enable")
                  .map(name -> settings.get(name).value()))
          .containsExactly("3000", "5", "2", "true");
    }
  }

  @Nested
  class ANestedClass {
    @Test
    void hasTheSameBroker(@Autowired OdradekKafkaBroker own) {
      assertThat(own).isSameAs(broker);
    }
  }
}
