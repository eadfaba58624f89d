package dev.odradek.testkit.spring;

import static org.springframework.core.env.StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME;
import static org.springframework.kafka.test.EmbeddedKafkaBroker.BEAN_NAME;

import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;

/**
 * Starts the broker that an {@link EmbeddedKafka} annotation describes, and adds it to a Spring
 * context. It is a record, because Spring lets test classes with equal customizers share a context.
 */
record EmbeddedKafkaCustomizer(EmbeddedKafka annotation) implements ContextCustomizer {
  @Override
  public void customizeContext(
      ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
    AnnotatedBroker started =
        AnnotatedBroker.start(annotation, context.getEnvironment()::resolvePlaceholders, context);
    // Other contexts overwrite the system properties, so each context has a copy of its own. The
    // copy
    // has their rank, below a test's own properties.
    MutablePropertySources sources = context.getEnvironment().getPropertySources();
    if (sources.contains(SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)) {
      sources.addBefore(
          SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME,
          new MapPropertySource(BEAN_NAME, started.broker().addressProperties()));
    }
    register(started, (DefaultListableBeanFactory) context.getBeanFactory());
  }

  private static void register(AnnotatedBroker started, DefaultListableBeanFactory beans) {
    OdradekKafkaBroker broker = started.broker();
    var definition = new RootBeanDefinition(EmbeddedKafkaBroker.class, started::view);
    definition.setTargetType(started.view().getClass());
    beans.registerBeanDefinition(BEAN_NAME, definition);
    // The broker is registered first, so it is destroyed last, even if the context fails to start.
    beans.registerDisposableBean(BEAN_NAME, broker);
    beans.registerSingleton("embeddedCluster", broker.cluster());
    // The broker's other types can be injected, but are not beans: a context has only one broker.
    if (!broker.equals(started.view())) {
      beans.registerResolvableDependency(OdradekKafkaBroker.class, broker);
    }
    for (Class<?> type : SpringBrokerProxy.TYPES) {
      if (!type.isInstance(started.view())) {
        beans.registerResolvableDependency(
            type, (ObjectFactory<?>) () -> SpringBrokerProxy.of(type, broker));
      }
    }
  }
}
