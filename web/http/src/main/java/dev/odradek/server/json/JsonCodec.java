package dev.odradek.server.json;

import static dev.odradek.platform.Sanitizer.quote;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Between JSON's bytes, and trees of maps, lists and plain values. */
public final class JsonCodec {
  private JsonCodec() {}

  /** Records become objects, without the components that are null. */
  public static byte[] write(Object value) {
    try {
      return JSON.std.asBytes(tree(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object tree(Object value) {
    if (value instanceof Record) {
      Map<String, Object> object = new LinkedHashMap<>();
      for (RecordComponent part : value.getClass().getRecordComponents()) {
        Object inner = read(part, value);
        if (inner != null) {
          object.put(part.getName(), tree(inner));
        }
      }
      return object;
    }
    return value instanceof List<?> list
        ? list.stream().map(JsonCodec::tree).toList()
        : value instanceof Enum ? JsonField.spelling(value) : value;
  }

  private static @Nullable Object read(RecordComponent part, Object record) {
    try {
      Method accessor = part.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(part.toString(), e);
    }
  }

  /** Throws {@link IllegalArgumentException} unless the bytes are one JSON object. */
  public static Map<String, Object> parse(byte[] json) {
    try (JsonParser parser = JSON.std.createParser(json)) {
      parser.nextToken();
      Map<String, Object> object = JSON.std.mapFrom(parser);
      if (object == null || parser.nextToken() != null) {
        throw new IllegalArgumentException("The body has to be one JSON object, and nothing else.");
      }
      return object;
    } catch (IOException e) {
      String cause = e instanceof JacksonException bad ? bad.getOriginalMessage() : e.getMessage();
      // Some end in a location, which speaks only of the parser's own settings.
      throw new IllegalArgumentException(
          "The body is not a JSON object: "
              + quote(String.valueOf(cause).replaceFirst(" \\([^(]*\\[Source:.*", ""))
              + ".",
          e);
    }
  }
}
