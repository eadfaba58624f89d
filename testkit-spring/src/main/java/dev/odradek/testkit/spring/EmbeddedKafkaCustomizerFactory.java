package dev.odradek.testkit.spring;

import dev.odradek.testkit.spring.version.SpringKafkaVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.TestContextAnnotationUtils;

/**
 * Finds {@link EmbeddedKafka} on test classes. Spring loads this class by its name in {@code
 * spring.factories}.
 */
final class EmbeddedKafkaCustomizerFactory implements ContextCustomizerFactory {
  @Override
  public @Nullable ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    EmbeddedKafka annotation =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, EmbeddedKafka.class);
    if (annotation == null) {
      return null;
    }
    SpringKafkaVersion.requireSupported();
    return new EmbeddedKafkaCustomizer(annotation);
  }
}
