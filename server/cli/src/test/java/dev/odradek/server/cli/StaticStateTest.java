package dev.odradek.server.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import io.netty.buffer.EmptyByteBuf;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.XXHashFactory;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

/**
 * Many brokers live in one JVM, so whatever is static and can change would couple them. This test
 * looks at the objects that static fields really hold, however deep.
 */
class StaticStateTest {
  private static final List<Class<?>> STATELESS =
      List.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Double.class,
          Class.class,
          Pattern.class,
          Duration.class,
          Path.class,
          File.class,
          Comparator.class,
          Logger.class,
          Level.class,
          EmptyByteBuf.class,
          LZ4SafeDecompressor.class,
          XXHashFactory.class);

  @Test
  void noStaticFieldCanBeReassigned() {
    fields().that().areStatic().should().beFinal().check(Product.CLASSES);
  }

  @Test
  void onlyTheseStaticFieldsHoldSomethingThatCanChange() {
    assertThat(
            Product.CLASSES.stream()
                .map(JavaClass::reflect)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .filter(field -> Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .filter(field -> !isImmutable(valueOf(field, null)))
                .map(field -> field.getDeclaringClass().getSimpleName() + "." + field.getName()))
        .containsExactlyInAnyOrder(
            // The scans of all brokers in a JVM share its heap and its cores, so they share one
            // limit.
            "RecordsQueryHandler.SCAN_PERMITS",
            // Jackson's readers and writers have a fixed configuration, and cache only what they
            // have learned about classes.
            "JsonCodec.READER",
            "JsonCodec.WRITER",
            "JsonBinder.LENIENT",
            "JsonBinder.STRICT",
            // These are filled while their class is initialized, and are only read afterwards.
            "BrokerConfigKeys.DEF",
            "SecurityConfigKeys.DEF",
            "TopicConfigKeys.DEF",
            "GroupConfigKeys.DEF",
            "ShareConfigKeys.DEF",
            "ShareGroupConfigKeys.DEF",
            "StreamsConfigKeys.DEF",
            "StreamsGroupConfigKeys.DEF",
            "StreamsTopology.EMPTY",
            "SecuritySnapshot.EMPTY",
            "ApiMetrics.BOUNDS_NANOS",
            "VoterClientAuthenticator.ACCEPTED");
  }

  @Test
  void theCheckSeesThroughRecordsAndImmutableCollections() {
    record Holder(Object held) {}

    assertThat(
            List.of(
                new Semaphore(1), new AtomicLong(), new ArrayList<>(), new HashMap<>(), new int[1]))
        .allSatisfy(mutable -> assertThat(isImmutable(List.of(new Holder(mutable)))).isFalse());
    assertThat(isImmutable(List.of(new Holder(Map.of("a", 1))))).isTrue();
  }

  private static boolean isImmutable(Object value) {
    return isImmutable(value, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private static boolean isImmutable(Object value, Set<Object> seen) {
    if (value == null
        || !seen.add(value)
        || STATELESS.stream().anyMatch(type -> type.isInstance(value))) {
      return true;
    }
    String type = value.getClass().getName();
    if (type.equals("java.util.KeyValueHolder") && value instanceof Map.Entry<?, ?> entry) {
      return isImmutable(entry.getKey(), seen) && isImmutable(entry.getValue(), seen);
    }
    if (value.getClass().isArray()) {
      return Array.getLength(value) == 0;
    }
    if (type.matches(
        "java\\.util\\.(ImmutableCollections\\$|Collections\\$(Unmodifiable|Empty)).*")) {
      Stream<?> parts =
          value instanceof Map<?, ?> map
              ? Stream.concat(map.keySet().stream(), map.values().stream())
              : ((Collection<?>) value).stream();
      return parts.allMatch(part -> isImmutable(part, seen));
    }
    if (!type.startsWith("dev.odradek.")) {
      return value instanceof Enum<?>;
    }
    return Stream.<Class<?>>iterate(
            value.getClass(),
            each -> each.getName().startsWith("dev.odradek."),
            Class::getSuperclass)
        .flatMap(each -> Stream.of(each.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .allMatch(
            field ->
                Modifier.isFinal(field.getModifiers()) && isImmutable(valueOf(field, value), seen));
  }

  private static Object valueOf(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }
}
