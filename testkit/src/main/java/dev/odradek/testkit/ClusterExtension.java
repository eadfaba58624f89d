package dev.odradek.testkit;

import java.lang.reflect.Field;
import java.util.Optional;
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
 * The JUnit extension behind {@link WithCluster}. It keeps all of its state in JUnit's stores, so
 * tests can run in parallel.
 */
final class ClusterExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        ParameterResolver,
        AfterEachCallback,
        AfterAllCallback {
  private static final Namespace NAMESPACE = Namespace.create(ClusterExtension.class);

  /**
   * Attaches the cluster's state to a failed test. It has no stack trace, so a build's log shows
   * only its text.
   */
  private static final class ClusterState extends Exception {
    ClusterState(String report) {
      super("\n" + report, null, false, false);
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    Class<?> testClass = context.getRequiredTestClass();
    if (annotationOf(context).perClass()) {
      clusterOf(context);
    }
    for (Field field : ClusterFields.in(testClass, true)) {
      rejectIf(
          isParallel(context) && field.getDeclaringClass() != testClass,
          "Classes that run in parallel would share the static field %s. Make it an instance field."
              .formatted(field.getName()));
      ClusterFields.set(field, null, clusterOf(context));
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    boolean isShared = annotationOf(context).perClass();
    rejectIf(
        isShared && annotatedContext(context).getTestMethod().isPresent(),
        "perClass means nothing on a method. Move @WithCluster to the class.");
    EmbeddedCluster cluster = clusterOf(context);
    boolean hasOneInstance =
        context.getTestInstanceLifecycle().equals(Optional.of(TestInstance.Lifecycle.PER_CLASS));
    for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
      for (Field field : ClusterFields.in(instance.getClass(), false)) {
        rejectIf(
            !isShared && hasOneInstance && isParallel(context),
            "Tests that run in parallel on one instance would share the field %s. Take the cluster as a parameter."
                .formatted(field.getName()));
        ClusterFields.set(field, instance, cluster);
      }
    }
    WithCluster annotation = annotationOf(context);
    rejectIf(
        isShared
            && isParallel(context)
            && (annotation.resetBeforeEach() || annotation.chaosSeed() >= 0),
        "Tests that share a cluster would disturb each other with resetBeforeEach or chaosSeed. Add @Execution(SAME_THREAD), or remove perClass.");
    if (isShared && annotation.resetBeforeEach()) {
      cluster.reset();
    }
    if (annotation.chaosSeed() >= 0) {
      cluster.startChaos(annotation.chaosSeed());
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
    finish(context);
    EmbeddedCluster shared = find(ownerOf(context));
    if (shared != null && annotationOf(context).chaosSeed() >= 0) {
      shared.stopChaos();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    finish(context);
  }

  private static void finish(ExtensionContext context) {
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

  private static ExtensionContext annotatedContext(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getElement(), WithCluster.class)
        ? context
        : annotatedContext(context.getParent().orElseThrow());
  }

  private static WithCluster annotationOf(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(
            annotatedContext(context).getElement(), WithCluster.class)
        .orElseThrow();
  }

  /** Returns the context of the class or the test at whose end the cluster is closed. */
  private static ExtensionContext ownerOf(ExtensionContext context) {
    return annotationOf(context).perClass() ? annotatedContext(context) : context;
  }

  private static @Nullable EmbeddedCluster find(ExtensionContext owner) {
    return owner.getStore(NAMESPACE).get(owner.getUniqueId(), EmbeddedCluster.class);
  }

  private static EmbeddedCluster clusterOf(ExtensionContext context) {
    rejectIf(
        !annotationOf(context).perClass() && context.getTestMethod().isEmpty(),
        "Each test has its own cluster, so there is none for a static field, a constructor or @BeforeAll. Take it in the test, or set perClass = true.");
    ExtensionContext owner = ownerOf(context);
    EmbeddedCluster cluster = find(owner);
    if (cluster == null) {
      cluster = start(annotationOf(context));
      owner.getStore(NAMESPACE).put(owner.getUniqueId(), cluster);
    }
    return cluster;
  }

  private static EmbeddedCluster start(WithCluster annotation) {
    EmbeddedCluster.Builder builder = EmbeddedCluster.builder().brokers(annotation.brokers());
    DeclaredData.addTo(builder, annotation);
    for (String config : annotation.settings()) {
      String[] parts = config.split("=", 2);
      rejectIf(parts.length < 2, "The config '" + config + "' has no value. Write name=value.");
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

  /**
   * Closes the cluster explicitly, because JUnit's versions differ in how a store closes its
   * values.
   */
  private static void closeClusterOf(ExtensionContext owner) {
    EmbeddedCluster cluster =
        owner.getStore(NAMESPACE).remove(owner.getUniqueId(), EmbeddedCluster.class);
    if (cluster != null) {
      cluster.close();
    }
  }

  private static void rejectIf(boolean condition, String message) {
    if (condition) {
      throw new ExtensionConfigurationException(message);
    }
  }
}
