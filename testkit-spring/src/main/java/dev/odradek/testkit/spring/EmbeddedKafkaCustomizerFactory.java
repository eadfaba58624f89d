package dev.odradek.testkit.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;

/**
 * Finds {@link EmbeddedKafka} on test classes. Spring loads this class by its name in {@code
 * spring.factories}.
 */
final class EmbeddedKafkaCustomizerFactory implements ContextCustomizerFactory {
  @Override
  public @Nullable ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    return EmbeddedKafkaCustomizer.of(testClass);
  }
}
