package dev.odradek.testkit.spring;

import static java.util.Objects.requireNonNull;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.spring.version.SpringKafkaVersion;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * The JUnit extension behind {@link EmbeddedKafka}, for a test class that has no Spring context.
 * Like Spring's, it starts the broker as a condition, which is before any other extension's {@code
 * beforeAll}, and gives nested classes the broker of the class around them.
 */
final class BrokerExtension implements ExecutionCondition, ParameterResolver {
  private static final Namespace NAMESPACE = Namespace.create(BrokerExtension.class);

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (!hasSpring(context)) {
      brokerOf(context);
    }
    return ConditionEvaluationResult.enabled("@EmbeddedKafka disables no test");
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return (type == EmbeddedCluster.class || EmbeddedKafkaBroker.class.isAssignableFrom(type))
        && !hasSpring(context);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return brokerOf(context).as(parameter.getParameter().getType());
  }

  private static boolean hasSpring(ExtensionContext context) {
    return AnnotationSupport.findRepeatableAnnotations(context.getTestClass(), ExtendWith.class)
            .stream()
            .flatMap(each -> Stream.of(each.value()))
            .anyMatch(SpringExtension.class::isAssignableFrom)
        || context.getParent().filter(BrokerExtension::hasSpring).isPresent();
  }

  private static TestClassBroker brokerOf(ExtensionContext context) {
    // A store also has the values of the contexts around it.
    TestClassBroker broker = context.getStore(NAMESPACE).get(NAMESPACE, TestClassBroker.class);
    if (broker != null) {
      return broker;
    }
    if (context.getTestMethod().isPresent()) {
      return brokerOf(context.getParent().orElseThrow());
    }
    SpringKafkaVersion.requireSupported();
    broker =
        new TestClassBroker(
            requireNonNull(
                AnnotatedElementUtils.findMergedAnnotation(
                    context.getRequiredTestClass(), EmbeddedKafka.class)));
    context.getStore(NAMESPACE).put(NAMESPACE, broker);
    return broker;
  }
}
