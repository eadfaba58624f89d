package dev.odradek.server.json;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record component as a JSON field. Binding and the OpenAPI description both take from here
 * whether a field may be left out, so they cannot disagree.
 *
 * <p>The type has to be a string, an int, a long, a boolean, an enum, a record, or a list or map of
 * those.
 *
 * @param isNullable true if the component is {@link Nullable}. A null is left out of the JSON.
 */
record JsonField(String name, Type type, boolean isNullable) {
  static List<JsonField> allOf(Class<?> record) {
    return Stream.of(record.getRecordComponents()).map(JsonField::of).toList();
  }

  static JsonField of(Class<?> record, String name) {
    return allOf(record).stream().filter(field -> field.name.equals(name)).findAny().orElseThrow();
  }

  private static JsonField of(RecordComponent component) {
    return new JsonField(
        component.getName(),
        component.getGenericType(),
        component.getAnnotatedType().isAnnotationPresent(Nullable.class));
  }

  /** Returns an enum constant's name in JSON, which is in lower case and has hyphens. */
  static String nameOf(Object constant) {
    return ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static List<String> namesOf(Class<?> enumType) {
    return Stream.of(enumType.getEnumConstants()).map(JsonField::nameOf).toList();
  }

  Class<?> rawType() {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** Returns the elements of this list, or the values of this map, as a field. */
  JsonField element() {
    Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
    return new JsonField(name + "[*]", arguments[arguments.length - 1], false);
  }

  /**
   * Returns true if input must have this field. A missing list or map is empty, and a boolean
   * false.
   */
  boolean isRequiredInInput() {
    return !isNullable && !List.of(List.class, Map.class, boolean.class).contains(rawType());
  }
}
