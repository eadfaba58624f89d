package dev.odradek.integration;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.toSet;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.wire.Message;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Builds requests and inspects responses of any API, by reflection on the generated message
 * classes.
 */
public final class MessageReflection {
  private MessageReflection() {}

  /**
   * Builds a request in which each list has one item. A field takes the value that is given for
   * {@code Class.field} or for {@code field}, and an empty Optional stands for null.
   */
  public static Message request(ApiKey key, Map<String, Object> values)
      throws ReflectiveOperationException {
    return (Message)
        filled(
            Class.forName(MetadataRequest.class.getPackageName() + "." + key.title() + "Request"),
            values);
  }

  private static Object filled(Class<?> type, Map<String, Object> values)
      throws ReflectiveOperationException {
    Object struct = type.getConstructor().newInstance();
    for (Field field : fieldsOf(type)) {
      Object value =
          values.getOrDefault(
              type.getSimpleName() + "." + field.getName(), values.get(field.getName()));
      Class<?> item =
          field.getGenericType() instanceof ParameterizedType list
              ? (Class<?>) list.getActualTypeArguments()[0]
              : null;
      if (value instanceof Optional<?>) {
        field.set(struct, null);
      } else if (value != null && (item == null || value instanceof List<?>)) {
        field.set(struct, value);
      } else if (item != null && item.isInstance(value)) {
        field.set(struct, List.of(value));
      } else if (item == Integer.class) {
        field.set(struct, List.of(0));
      } else if (item != null && item.isMemberClass()) {
        field.set(struct, List.of(filled(item, values)));
      }
    }
    return struct;
  }

  public static List<Field> fieldsOf(Class<?> type) {
    Field[] fields = type.getDeclaredFields();
    AccessibleObject.setAccessible(fields, true);
    return Stream.of(fields).filter(field -> !Modifier.isStatic(field.getModifiers())).toList();
  }

  /** Returns true if the value is a message or a struct inside one. */
  public static boolean isStruct(Object value) {
    return value != null
        && value.getClass().getPackageName().equals(MetadataRequest.class.getPackageName());
  }

  public static Object read(Field field, Object struct) {
    return ReflectionSupport.tryToReadFieldValue(field, struct).toOptional().orElse(null);
  }

  /** Returns every leaf value of a message, at any depth. */
  public static List<Object> valuesIn(Object part) {
    if (part instanceof List<?> items) {
      return items.stream().flatMap(item -> valuesIn(item).stream()).toList();
    }
    if (!isStruct(part)) {
      return Stream.ofNullable(part).toList();
    }
    return fieldsOf(part.getClass()).stream()
        .flatMap(field -> valuesIn(read(field, part)).stream())
        .toList();
  }

  public static Set<Object> errorsIn(Message response) {
    return valuesIn(response).stream()
        .filter(value -> value instanceof ErrorCode && value != NONE)
        .collect(toSet());
  }
}
