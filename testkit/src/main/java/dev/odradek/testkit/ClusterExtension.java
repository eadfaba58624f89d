package dev.odradek.testkit;

import java.lang.reflect.Field;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * Carries out {@link WithCluster}. All its state is in JUnit's stores, so tests can run in
 * parallel.
 */
final class ClusterExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        ParameterResolver,
        AfterEachCallback,
        AfterAllCallback {
  private static final Namespace NAMESPACE = Namespace.create(ClusterExtension.class);

  /** It has no stack trace, so that its text is all that a build's log shows. */
  private static final class ClusterState extends Exception {
    ClusterState(String report) {
      super("\n" + report, null, false, false);
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    Class<?> testClass = context.getRequiredTestClass();
    if (wishOf(context).perClass()) {
      clusterOf(context);
    }
    for (Field field : ClusterFields.in(testClass, true)) {
      refuseIf(
          isParallel(context) && field.getDeclaringClass() != testClass,
          "Classes that run in parallel would share the static field %s. Make it an instance field."
              .formatted(field.getName()));
      ClusterFields.set(field, null, clusterOf(context));
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    boolean isShared = wishOf(context).perClass();
    refuseIf(
        isShared && annotated(context).getTestMethod().isPresent(),
        "perClass means nothing on a method. Move @WithCluster to the class.");
    EmbeddedCluster cluster = clusterOf(context);
    boolean hasOneInstance =
        context.getTestInstanceLifecycle().equals(Optional.of(TestInstance.Lifecycle.PER_CLASS));
    for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
      for (Field field : ClusterFields.in(instance.getClass(), false)) {
        refuseIf(
            !isShared && hasOneInstance && isParallel(context),
            "Tests that run in parallel on one instance would share the field %s. Take the cluster as a parameter."
                .formatted(field.getName()));
        ClusterFields.set(field, instance, cluster);
      }
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == EmbeddedCluster.class;
  }

  @Override
  public EmbeddedCluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return clusterOf(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    end(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    end(context);
  }

  private static void end(ExtensionContext context) {
    EmbeddedCluster cluster = find(ownerOf(context));
    if (cluster != null) {
      context
          .getExecutionException()
          .ifPresent(failure -> failure.addSuppressed(new ClusterState(report(cluster))));
    }
    closeClusterOf(context);
  }

  private static boolean isParallel(ExtensionContext context) {
    return context.getExecutionMode() == ExecutionMode.CONCURRENT;
  }

  private static ExtensionContext annotated(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getElement(), WithCluster.class)
        ? context
        : annotated(context.getParent().orElseThrow());
  }

  private static WithCluster wishOf(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(annotated(context).getElement(), WithCluster.class)
        .orElseThrow();
  }

  /** The class or the test whose end is the cluster's. */
  private static ExtensionContext ownerOf(ExtensionContext context) {
    return wishOf(context).perClass() ? annotated(context) : context;
  }

  private static @Nullable EmbeddedCluster find(ExtensionContext owner) {
    return owner.getStore(NAMESPACE).get(owner.getUniqueId(), EmbeddedCluster.class);
  }

  private static EmbeddedCluster clusterOf(ExtensionContext context) {
    refuseIf(
        !wishOf(context).perClass() && context.getTestMethod().isEmpty(),
        "Each test has its own cluster, so there is none for a static field, a constructor or @BeforeAll. Take it in the test, or set perClass = true.");
    ExtensionContext owner = ownerOf(context);
    EmbeddedCluster cluster = find(owner);
    if (cluster == null) {
      cluster = start(wishOf(context));
      owner.getStore(NAMESPACE).put(owner.getUniqueId(), cluster);
    }
    return cluster;
  }

  private static EmbeddedCluster start(WithCluster wish) {
    EmbeddedCluster.Builder builder = EmbeddedCluster.builder().brokers(wish.brokers());
    Stream.of(wish.topics()).forEach(topic -> builder.topic(topic, wish.partitions()));
    for (String setting : wish.settings()) {
      String[] parts = setting.split("=", 2);
      refuseIf(parts.length < 2, "The setting '" + setting + "' has no value. Write name=value.");
      builder.setting(parts[0], parts[1].strip());
    }
    return builder.start();
  }

  private static String report(EmbeddedCluster cluster) {
    try {
      return cluster.describe();
    } catch (IllegalStateException closed) {
      return String.valueOf(closed.getMessage());
    }
  }

  /** Not left to the store, whose way of closing differs between JUnit's versions. */
  private static void closeClusterOf(ExtensionContext owner) {
    EmbeddedCluster cluster =
        owner.getStore(NAMESPACE).remove(owner.getUniqueId(), EmbeddedCluster.class);
    if (cluster != null) {
      cluster.close();
    }
  }

  private static void refuseIf(boolean condition, String complaint) {
    if (condition) {
      throw new ExtensionConfigurationException(complaint);
    }
  }
}
