package dev.odradek.testkit.spring;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertyResolver;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/**
 * Starts the broker that an {@link EmbeddedKafka} annotation describes, and adds it to a Spring
 * context. It is a record, because Spring lets test classes with equal customizers share a context.
 */
record EmbeddedKafkaCustomizer(EmbeddedKafka annotation) implements ContextCustomizer {
  static @Nullable EmbeddedKafkaCustomizer of(Class<?> testClass) {
    EmbeddedKafka found =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, EmbeddedKafka.class);
    return found == null ? null : new EmbeddedKafkaCustomizer(found);
  }

  OdradekKafkaBroker start(PropertyResolver placeholders) {
    String[] topics =
        Stream.of(annotation.topics())
            .map(placeholders::resolveRequiredPlaceholders)
            .toArray(String[]::new);
    var broker =
        new OdradekKafkaBroker(annotation.count(), annotation.partitions(), topics)
            .kafkaPorts(annotation.ports())
            .adminTimeout(annotation.adminTimeout())
            .brokerListProperty(annotation.bootstrapServersProperty())
            .brokerProperties(brokerProperties(placeholders));
    broker.afterPropertiesSet();
    return broker;
  }

  private Map<String, String> brokerProperties(PropertyResolver placeholders) {
    var properties = new Properties();
    properties.setProperty(
        "controlled.shutdown.enable", String.valueOf(annotation.controlledShutdown()));
    String location =
        placeholders.resolveRequiredPlaceholders(annotation.brokerPropertiesLocation());
    try {
      if (!location.isBlank()) {
        PropertiesLoaderUtils.fillProperties(
            properties, new DefaultResourceLoader().getResource(location));
      }
      properties.load(
          new StringReader(
              placeholders.resolvePlaceholders(String.join("\n", annotation.brokerProperties()))));
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read the broker's configs at " + location, e);
    }
    return properties.stringPropertyNames().stream()
        .collect(
            toMap(
                name -> name,
                name -> placeholders.resolveRequiredPlaceholders(properties.getProperty(name))));
  }

  @Override
  public void customizeContext(
      ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
    OdradekKafkaBroker broker = start(context.getEnvironment());
    // These take precedence over the system properties, which concurrent contexts overwrite.
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                EmbeddedKafkaBroker.BEAN_NAME, new HashMap<>(broker.addressProperties())));
    var beans = (DefaultListableBeanFactory) context.getBeanFactory();
    beans.registerSingleton(EmbeddedKafkaBroker.BEAN_NAME, broker);
    beans.registerSingleton("embeddedCluster", broker.cluster());
    // The broker is registered first, so it is destroyed last, even if the context fails to start.
    beans.registerDisposableBean(EmbeddedKafkaBroker.BEAN_NAME, broker);
  }
}
