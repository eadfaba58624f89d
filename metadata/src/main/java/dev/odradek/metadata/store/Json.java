package dev.odradek.metadata.store;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parsed JSON value. Asking for a shape that it lacks throws {@link IllegalArgumentException}.
 */
public record Json(@Nullable Object value) {
  public static Json parse(String text) {
    try {
      return new Json(JSON.std.anyFrom(text));
    } catch (IOException e) {
      throw new IllegalArgumentException("it is not JSON", e);
    }
  }

  /** Prints maps, lists, strings and numbers on one line. */
  public static String print(Object value) {
    try {
      return JSON.std.asString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isPresent() {
    return value != null;
  }

  public Json get(String field) {
    return new Json(as(Map.class).get(field));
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

  /** An array's elements; none if the value is absent. */
  public List<Json> elements() {
    List<?> elements = isPresent() ? as(List.class) : List.of();
    return elements.stream().map(Json::new).toList();
  }

  public List<Integer> int32s() {
    return elements().stream().map(Json::int32).toList();
  }

  /** An object's fields; none if the value is absent. */
  public Map<String, Json> fields() {
    Map<?, ?> object = isPresent() ? as(Map.class) : Map.of();
    Map<String, Json> fields = new LinkedHashMap<>();
    object.forEach((name, field) -> fields.put(name.toString(), new Json(field)));
    return fields;
  }

  private <T> T as(Class<T> shape) {
    if (value == null || !shape.isInstance(value)) {
      throw new IllegalArgumentException("expected " + shape.getSimpleName() + ", found " + value);
    }
    return shape.cast(value);
  }
}
