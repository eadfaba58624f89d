package dev.odradek.metadata.store;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A parsed JSON value. Reading it as the wrong type throws {@link IllegalArgumentException}. */
public record JsonValue(@Nullable Object value) {
  public static JsonValue parse(String text) {
    try {
      return new JsonValue(JSON.std.anyFrom(text));
    } catch (IOException e) {
      throw new IllegalArgumentException("it is not JSON", e);
    }
  }

  /** Serializes maps, lists, strings and numbers on one line. */
  public static String serialize(Object value) {
    try {
      return JSON.std.asString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isPresent() {
    return value != null;
  }

  public JsonValue get(String field) {
    return new JsonValue(as(Map.class).get(field));
  }

  public String text() {
    return as(String.class);
  }

  public long int64() {
    return as(Number.class).longValue();
  }

  public int int32() {
    return as(Integer.class);
  }

  /** Returns an array's elements, or none if the value is absent. */
  public List<JsonValue> elements() {
    List<?> elements = isPresent() ? as(List.class) : List.of();
    return elements.stream().map(JsonValue::new).toList();
  }

  public List<Integer> int32s() {
    return elements().stream().map(JsonValue::int32).toList();
  }

  /** Returns an object's fields, or none if the value is absent. */
  public Map<String, JsonValue> fields() {
    Map<?, ?> object = isPresent() ? as(Map.class) : Map.of();
    Map<String, JsonValue> fields = new LinkedHashMap<>();
    object.forEach((name, field) -> fields.put(name.toString(), new JsonValue(field)));
    return fields;
  }

  private <T> T as(Class<T> type) {
    if (value == null || !type.isInstance(value)) {
      throw new IllegalArgumentException("expected " + type.getSimpleName() + ", found " + value);
    }
    return type.cast(value);
  }
}
