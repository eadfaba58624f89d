package dev.odradek.server.json;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One component of a record, as JSON has it. It is text, a whole number, a flag, an enum, a list, a
 * map of texts, or a record.
 *
 * @param isOptional whether it may be null, and so left out
 */
public record JsonField(String name, Type type, boolean isOptional) {
  public static List<JsonField> partsOf(Class<?> record) {
    return Stream.of(record.getRecordComponents())
        .map(
            part ->
                new JsonField(
                    part.getName(),
                    part.getGenericType(),
                    part.getAnnotatedType().isAnnotationPresent(Nullable.class)))
        .toList();
  }

  /** An enum's constant in lower case, with hyphens. */
  static String spelling(Object constant) {
    return ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  Class<?> kind() {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** Of a list, or of a map's values. */
  JsonField element() {
    Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
    return new JsonField(name + "[*]", arguments[arguments.length - 1], false);
  }

  /** What a reader takes when it is left out. Null if there is nothing to take. */
  @Nullable Object usualValue() {
    return kind() == List.class
        ? List.of()
        : kind() == Map.class ? Map.of() : kind() == boolean.class ? false : null;
  }

  public boolean hasToBeGiven() {
    return !isOptional && usualValue() == null;
  }
}
