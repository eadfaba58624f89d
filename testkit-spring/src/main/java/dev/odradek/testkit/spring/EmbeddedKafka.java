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
import org.springframework.test.context.aot.DisabledInAotMode;

/**
 * Replaces spring-kafka-test's annotation of the same name, and has the attributes of all its
 * versions from 3.1.
 *
 * <p>A test's Spring context gets an {@link EmbeddedKafkaBroker} and its {@link EmbeddedCluster} as
 * beans, and its placeholders can be used in topics and broker properties. A JUnit class with no
 * context gets either as a parameter.
 */
@DisabledInAotMode
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith(BrokerExtension.class)
public @interface EmbeddedKafka {
  /** The same as {@link #count}. */
  @AliasFor("count")
  int value() default 1;

  /** The number of brokers. Their ids start at 0. */
  @AliasFor("value")
  int count() default 1;

  /**
   * Whether a broker that is stopped first moves its leaderships to other brokers. It always does
   * where Spring would use {@link #kraft}.
   */
  boolean controlledShutdown() default false;

  /**
   * One port for each broker. 0 means a free port, and a single 0 applies to all brokers. Where
   * Spring would use {@link #kraft}, and so ignore the ports, free ports replace ones that are
   * taken.
   */
  int[] ports() default {0};

  /** The number of partitions of each topic, whether it is declared or created automatically. */
  int partitions() default 2;

  /** The topics to create. */
  String[] topics() default {};

  /** Broker configs, each as a line of a properties file. */
  String[] brokerProperties() default {};

  /**
   * A Spring resource with more broker configs, such as "classpath:broker.properties". {@link
   * #brokerProperties} take precedence.
   */
  String brokerPropertiesLocation() default "";

  /**
   * The property that is set to the brokers' addresses, besides {@code
   * spring.embedded.kafka.brokers}.
   */
  String bootstrapServersProperty() default OdradekKafkaBroker.BOOT_PROPERTY;

  /** How many seconds adding topics may take. */
  int adminTimeout() default EmbeddedKafkaBroker.DEFAULT_ADMIN_TIMEOUT;

  /**
   * Which of Spring's two brokers to resemble under spring-kafka-test 3.2 and 3.3. Under other
   * versions it is always {@code EmbeddedKafkaKraftBroker}. No ZooKeeper is started either way.
   */
  boolean kraft() default false;

  /** Has no effect, because no ZooKeeper is started. */
  int zookeeperPort() default 0;

  /** Has no effect, because no ZooKeeper is started. */
  int zkConnectionTimeout() default 18_000;

  /** Has no effect, because no ZooKeeper is started. */
  int zkSessionTimeout() default 18_000;
}
