package dev.odradek.testkit.spring.version;

import java.lang.reflect.Method;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.util.ClassUtils;

/**
 * Names no class of the adapter, because those cannot be loaded beside a version that is too old.
 */
public final class SpringKafkaVersion {
  private SpringKafkaVersion() {}

  public static void requireSupported() {
    if (!EmbeddedKafkaBroker.class.isInterface()) {
      throw new IllegalStateException(
          "odradek-testkit-spring needs spring-kafka-test 3.1 or later (Spring Boot 3.2 or later),"
              + " but found %s. Upgrade it, or use the testkit's @WithCluster."
                  .formatted(EmbeddedKafkaBroker.class.getPackage().getImplementationVersion()));
    }
  }

  /** Returns true for 3.2 and 3.3, whose annotation starts ZooKeeper unless it is told not to. */
  public static boolean usesZooKeeperByDefault() {
    Method kraft = ClassUtils.getMethodIfAvailable(EmbeddedKafka.class, "kraft");
    return kraft != null && Boolean.FALSE.equals(kraft.getDefaultValue());
  }
}
