package dev.odradek.testkit.spring.launcher;

import static dev.odradek.testkit.spring.launcher.GlobalBrokerSwitch.ENABLED;
import static dev.odradek.testkit.spring.launcher.GlobalBrokerSwitch.ODRADEK;

import dev.odradek.testkit.spring.OdradekKafkaBroker;
import dev.odradek.testkit.spring.version.SpringKafkaVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.util.StringUtils;

/** Runs one cluster for a whole test plan, as the properties of Spring's global broker describe. */
public final class GlobalBrokerListener implements TestExecutionListener {
  private static final String PREFIX = "spring.kafka.embedded.";

  private @Nullable Runnable stop;

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    ConfigurationParameters parameters = plan.getConfigurationParameters();
    String enabled = parameters.get(ENABLED).orElse("");
    if (enabled.strip().equalsIgnoreCase(ODRADEK)) {
      SpringKafkaVersion.requireSupported();
      stop = Starter.start(parameters);
    } else if (Boolean.parseBoolean(enabled)) {
      new LogAccessor(GlobalBrokerListener.class)
          .warn(
              "The global broker is Apache Kafka, because the build passes %s=true straight to JUnit's launcher. For Odradek, change the value to %s."
                  .formatted(ENABLED, ODRADEK));
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    if (stop != null) {
      stop.run();
      stop = null;
    }
  }

  /** A class of its own, so that a run with no global broker loads none of the adapter. */
  private static final class Starter {
    /** Returns the action that stops the broker. */
    static Runnable start(ConfigurationParameters parameters) {
      var broker =
          new OdradekKafkaBroker(
              parameters.get(PREFIX + "count", Starter::number).orElse(1),
              parameters.get(PREFIX + "partitions", Starter::number).orElse(2),
              list(parameters.get(PREFIX + "topics").orElse("")));
      parameters
          .get(PREFIX + "ports", text -> Stream.of(list(text)).mapToInt(Starter::number).toArray())
          .ifPresent(broker::kafkaPorts);
      parameters
          .get(PREFIX + "broker.properties.location")
          .map(Starter::read)
          .ifPresent(
              file -> file.forEach((name, value) -> broker.brokerProperty((String) name, value)));
      parameters
          .get(EmbeddedKafkaBroker.BROKER_LIST_PROPERTY)
          .map(String::strip)
          .ifPresent(broker::brokerListProperty);
      broker.afterPropertiesSet();
      return broker::destroy;
    }

    private static int number(String text) {
      return Integer.parseInt(text.strip());
    }

    private static String[] list(String text) {
      return StringUtils.tokenizeToStringArray(text, ",");
    }

    private static Properties read(String location) {
      try {
        return PropertiesLoaderUtils.loadProperties(
            new DefaultResourceLoader().getResource(location.strip()));
      } catch (IOException e) {
        throw new UncheckedIOException("Could not read the broker's configs at " + location, e);
      }
    }
  }
}
