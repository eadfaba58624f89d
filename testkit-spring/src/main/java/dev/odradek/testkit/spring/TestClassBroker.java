package dev.odradek.testkit.spring;

import static java.util.Objects.requireNonNull;

import dev.odradek.testkit.EmbeddedCluster;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.condition.EmbeddedKafkaCondition;
import org.springframework.test.util.ReflectionTestUtils;

/** The broker of a test class that has no Spring context. JUnit closes it after the class. */
@SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource.
final class TestClassBroker implements AutoCloseable, ExtensionContext.Store.CloseableResource {
  /** What {@link EmbeddedKafkaCondition#getBroker} returns. Spring has no method that sets it. */
  @SuppressWarnings("unchecked") // The field has this type in every supported version.
  private static final ThreadLocal<EmbeddedKafkaBroker> CURRENT =
      (ThreadLocal<EmbeddedKafkaBroker>)
          requireNonNull(ReflectionTestUtils.getField(EmbeddedKafkaCondition.class, "BROKERS"));

  private final AnnotatedBroker started;

  TestClassBroker(EmbeddedKafka annotation) {
    started =
        AnnotatedBroker.start(annotation, UnaryOperator.identity(), new DefaultResourceLoader());
    CURRENT.set(started.view());
  }

  /** Returns the broker as the value of a parameter of this type. */
  Object as(Class<?> type) {
    if (type.isInstance(started.view())) {
      return started.view();
    }
    if (type == EmbeddedCluster.class) {
      return started.broker().cluster();
    }
    return type == OdradekKafkaBroker.class
        ? started.broker()
        : SpringBrokerProxy.of(type, started.broker());
  }

  @Override
  public void close() {
    CURRENT.remove();
    started.broker().destroy();
  }
}
