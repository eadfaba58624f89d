package dev.odradek.testkit.spring;

import static java.util.Objects.requireNonNull;

import dev.odradek.testkit.EmbeddedCluster;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * The JUnit extension behind {@link EmbeddedKafka}, for a test class that has no Spring context.
 */
final class BrokerExtension implements BeforeAllCallback, ParameterResolver, AfterAllCallback {
  private static final Namespace NAMESPACE = Namespace.create(BrokerExtension.class);

  @Override
  public void beforeAll(ExtensionContext context) {
    if (!hasSpring(context)) {
      brokerOf(context);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return List.of(EmbeddedKafkaBroker.class, OdradekKafkaBroker.class, EmbeddedCluster.class)
            .contains(parameter.getParameter().getType())
        && !hasSpring(context);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    OdradekKafkaBroker broker = brokerOf(context);
    return parameter.getParameter().getType() == EmbeddedCluster.class ? broker.cluster() : broker;
  }

  @Override
  public void afterAll(ExtensionContext context) {
    OdradekKafkaBroker broker =
        context.getStore(NAMESPACE).remove(context.getUniqueId(), OdradekKafkaBroker.class);
    if (broker != null) {
      broker.destroy();
    }
  }

  private static boolean hasSpring(ExtensionContext context) {
    return AnnotationSupport.findRepeatableAnnotations(context.getTestClass(), ExtendWith.class)
            .stream()
            .anyMatch(each -> List.of(each.value()).contains(SpringExtension.class))
        || context.getParent().filter(BrokerExtension::hasSpring).isPresent();
  }

  private static OdradekKafkaBroker brokerOf(ExtensionContext context) {
    if (!AnnotationSupport.isAnnotated(context.getElement(), EmbeddedKafka.class)) {
      return brokerOf(context.getParent().orElseThrow());
    }
    OdradekKafkaBroker broker =
        context.getStore(NAMESPACE).get(context.getUniqueId(), OdradekKafkaBroker.class);
    if (broker == null) {
      broker =
          requireNonNull(EmbeddedKafkaCustomizer.of(context.getRequiredTestClass()))
              .start(new StandardEnvironment());
      context.getStore(NAMESPACE).put(context.getUniqueId(), broker);
    }
    return broker;
  }
}
