package dev.odradek.server.json;

import static dev.odradek.platform.Sanitizer.quote;

import java.lang.reflect.Constructor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a record from a tree, or throws {@link IllegalArgumentException} with what is wrong.
 * Numbers and flags may come as text, as they do in a URL.
 */
public enum Binder {
  /** For people, whose slips must not be ignored. */
  STRICT,
  /** For other brokers, which may be of a later release. */
  LENIENT;

  public <R> R bind(Map<?, ?> object, Class<R> record) {
    List<JsonField> parts = JsonField.partsOf(record);
    List<String> names = parts.stream().map(JsonField::name).toList();
    for (Object name : object.keySet()) {
      if (this == STRICT && !names.contains(name.toString())) {
        throw new IllegalArgumentException(
            "There is no field %s. %s"
                .formatted(
                    quote(name.toString()),
                    names.isEmpty()
                        ? "Give none."
                        : "Choose from " + String.join(", ", names) + "."));
      }
    }
    try {
      Constructor<R> constructor =
          record.getDeclaredConstructor(parts.stream().map(JsonField::kind).toArray(Class[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(
          parts.stream().map(part -> valueOf(object.get(part.name()), part)).toArray());
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException objection
          ? objection
          : new IllegalStateException(e);
    }
  }

  private @Nullable Object valueOf(@Nullable Object given, JsonField shape) {
    if (given == null && shape.hasToBeGiven()) {
      throw new IllegalArgumentException(
          "The field " + shape.name() + " is missing. Give it a value.");
    }
    return given != null ? convert(given, shape) : shape.isOptional() ? null : shape.usualValue();
  }

  private Object convert(@Nullable Object given, JsonField shape) {
    Class<?> kind = shape.kind();
    if (kind == List.class) {
      List<?> list = expect(given, List.class, shape, "a list");
      return list.stream().map(each -> convert(each, shape.element())).toList();
    }
    if (kind == Map.class) {
      Map<String, Object> texts = new LinkedHashMap<>();
      Map<?, ?> object = expect(given, Map.class, shape, "an object");
      object.forEach((name, value) -> texts.put(name.toString(), convert(value, shape.element())));
      return texts;
    }
    if (kind.isRecord()) {
      return bind(expect(given, Map.class, shape, "an object"), kind);
    }
    if (given == null || given instanceof Map || given instanceof List) {
      throw misfit(shape, kind == String.class ? "text. Send JSON as a string" : "a plain value");
    }
    return kind == String.class ? given.toString() : parse(given.toString().strip(), shape);
  }

  private static Object parse(String text, JsonField shape) {
    Class<?> kind = shape.kind();
    if (kind.isEnum() || kind == boolean.class) {
      Map<String, Object> choices = new LinkedHashMap<>();
      Stream.of(kind.isEnum() ? kind.getEnumConstants() : new Object[] {true, false})
          .forEach(
              choice ->
                  choices.put(
                      kind.isEnum() ? JsonField.spelling(choice) : choice.toString(), choice));
      Object choice = choices.get(text.toLowerCase(Locale.ROOT).replace('_', '-'));
      if (choice == null) {
        throw misfit(shape, "one of " + String.join(", ", choices.keySet()));
      }
      return choice;
    }
    boolean isLong = kind == long.class || kind == Long.class;
    try {
      return isLong ? (Object) Long.valueOf(text) : (Object) Integer.valueOf(text);
    } catch (NumberFormatException e) {
      throw misfit(
          shape, "a whole number of at most " + (isLong ? Long.MAX_VALUE : Integer.MAX_VALUE));
    }
  }

  private static <T> T expect(
      @Nullable Object given, Class<T> kind, JsonField shape, String description) {
    if (!kind.isInstance(given)) {
      throw misfit(shape, description);
    }
    return kind.cast(given);
  }

  private static IllegalArgumentException misfit(JsonField shape, String description) {
    return new IllegalArgumentException(
        "The field " + shape.name() + " has to be " + description + ".");
  }
}
