package dev.odradek.testkit.spring;

import dev.odradek.testkit.spring.version.SpringKafkaVersion;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.kafka.test.EmbeddedKafkaBroker;

/**
 * The running broker of an {@link EmbeddedKafka} annotation.
 *
 * @param view the same broker, as an instance of the class that Spring's annotation would provide
 */
record AnnotatedBroker(OdradekKafkaBroker broker, EmbeddedKafkaBroker view) {
  static AnnotatedBroker start(
      EmbeddedKafka annotation, UnaryOperator<String> placeholders, ResourceLoader resources) {
    boolean isKraft = annotation.kraft() || !SpringKafkaVersion.usesZooKeeperByDefault();
    var broker =
        new OdradekKafkaBroker(
            new ClusterSpec(annotation.count(), annotation.partitions(), isKraft),
            Stream.of(annotation.topics()).map(placeholders).toList());
    if (!isKraft) {
      broker.brokerProperty("controlled.shutdown.enable", annotation.controlledShutdown());
    }
    if (!annotation.bootstrapServersProperty().isBlank()) {
      broker.brokerListProperty(annotation.bootstrapServersProperty());
    }
    broker
        .kafkaPorts(annotation.ports())
        .adminTimeout(annotation.adminTimeout())
        .brokerProperties(brokerProperties(annotation, placeholders, resources));
    EmbeddedKafkaBroker view = SpringBrokerProxy.resembling(isKraft, broker);
    broker.afterPropertiesSet();
    return new AnnotatedBroker(broker, view);
  }

  private static Map<String, String> brokerProperties(
      EmbeddedKafka annotation, UnaryOperator<String> placeholders, ResourceLoader resources) {
    var properties = new Properties();
    String location = placeholders.apply(annotation.brokerPropertiesLocation());
    try {
      if (!location.isBlank()) {
        PropertiesLoaderUtils.fillProperties(properties, resources.getResource(location));
        properties.replaceAll((name, value) -> placeholders.apply((String) value));
      }
      for (String line : annotation.brokerProperties()) {
        properties.load(new StringReader(placeholders.apply(line)));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalStateException("Could not read the broker's configs. " + e.getMessage(), e);
    }
    Map<String, String> configs = new HashMap<>();
    properties.forEach((name, value) -> configs.put((String) name, (String) value));
    return configs;
  }
}
