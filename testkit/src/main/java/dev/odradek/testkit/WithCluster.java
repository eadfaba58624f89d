package dev.odradek.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each JUnit Jupiter test an {@link EmbeddedCluster}, in any parameter or non-final field of
 * that type. If the test fails, {@link EmbeddedCluster#describe} is added to its failure.
 *
 * <pre>
 * &#64;WithCluster(topics = "orders")
 * class OrdersTest {
 *   &#64;Test
 *   void anOrderIsPublished(EmbeddedCluster kafka) {}
 * }
 * </pre>
 *
 * <p>The nearest annotation counts: the method's, its class's, or that of a class around it.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(ClusterExtension.class)
public @interface WithCluster {
  /** The number of brokers. */
  int brokers() default 1;

  /** The topics to create, each as {@code name[:partitions[:replicas]][:config=value]...}. */
  String[] topics() default {};

  /** The number of partitions of each of the {@link #topics} that gives none. */
  int partitions() default 1;

  /**
   * Files or folders for {@link EmbeddedCluster.Builder#seed}. Each is a path or, if nothing is
   * there, the name of a class path resource that is not in a jar.
   */
  String[] seeds() default {};

  /** Broker configs, each as {@code name=value}. */
  String[] settings() default {};

  /**
   * Whether all tests of the class share one cluster. Only then can static fields, constructors and
   * {@code @BeforeAll} methods have it.
   */
  boolean perClass() default false;

  /**
   * Whether a cluster that is shared by {@link #perClass} is {@linkplain EmbeddedCluster#reset
   * reset} before each test. Such tests cannot run in parallel.
   */
  boolean resetBeforeEach() default false;

  /**
   * If it is not negative, each test runs under {@linkplain EmbeddedCluster#startChaos chaos} with
   * this seed, from before its {@code @BeforeEach} methods.
   */
  long chaosSeed() default -1;
}
