package dev.odradek.testkit;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Finds and sets the fields of a test class that receive a cluster. */
final class ClusterFields {
  private ClusterFields() {}

  static List<Field> in(Class<?> testClass, boolean areStatic) {
    return ReflectionSupport.findFields(
        testClass,
        field ->
            field.getType() == EmbeddedCluster.class
                && !Modifier.isFinal(field.getModifiers())
                && Modifier.isStatic(field.getModifiers()) == areStatic,
        HierarchyTraversalMode.TOP_DOWN);
  }

  static void set(Field field, @Nullable Object instance, EmbeddedCluster cluster) {
    try {
      // On the module path a test's package is open only to JUnit, whose read makes the field
      // accessible.
      ReflectionSupport.tryToReadFieldValue(field, instance);
      field.set(instance, cluster);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot set " + field, e);
    }
  }
}
