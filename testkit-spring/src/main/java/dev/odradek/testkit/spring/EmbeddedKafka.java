package dev.odradek.testkit.spring;

import dev.odradek.testkit.EmbeddedCluster;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.core.annotation.AliasFor;
import org.springframework.kafka.test.EmbeddedKafkaBroker;

/**
 * Takes the place of spring-kafka-test's annotation of the same name, and has its attributes.
 *
 * <p>A test's Spring context gets an {@link EmbeddedKafkaBroker} and its {@link EmbeddedCluster} as
 * beans, and its placeholders can be used in topics and settings. A JUnit class with no context
 * gets either as a parameter.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith(BrokerExtension.class)
public @interface EmbeddedKafka {
  /** The same as {@link #count}. */
  @AliasFor("count")
  int value() default 1;

  /** How many brokers. Their ids start at 1. */
  @AliasFor("value")
  int count() default 1;

  /** Whether a broker that is stopped first hands its partitions over. */
  boolean controlledShutdown() default false;

  /** One for each broker. 0 stands for a free one, and a single 0 for all. */
  int[] ports() default {0};

  /** How many partitions a topic has, be it declared or made on first use. */
  int partitions() default 2;

  /** The topics to make. */
  String[] topics() default {};

  /** Broker settings, each as a line of a properties file. */
  String[] brokerProperties() default {};

  /**
   * A Spring resource with more of them, such as "classpath:broker.properties". {@link
   * #brokerProperties} win.
   */
  String brokerPropertiesLocation() default "";

  /**
   * The property that is given the brokers' addresses, beside {@code
   * spring.embedded.kafka.brokers}.
   */
  String bootstrapServersProperty() default OdradekKafkaBroker.BOOT_PROPERTY;

  /** How many seconds adding topics may take. */
  int adminTimeout() default EmbeddedKafkaBroker.DEFAULT_ADMIN_TIMEOUT;
}
